module example/app

go 1.26

require github.com/cdk-quota-guard/cdk-quota-guard-go/cdkquotaguard v0.0.0

// The modules that the test puts beside the app.
replace (
	github.com/cdk-quota-guard/cdk-quota-guard-go/cdkquotaguard => ./modules/cdkquotaguard
	github.com/cdklabs/cdk-nag-go/cdknag/v3 => ./modules/cdknag
)

// One release of each, so that no other is fetched.
replace (
	github.com/aws/aws-cdk-go/awscdk/v2 => github.com/aws/aws-cdk-go/awscdk/v2 v2.275.0
	github.com/aws/constructs-go/constructs/v10 => github.com/aws/constructs-go/constructs/v10 v10.8.1
	github.com/aws/jsii-runtime-go => github.com/aws/jsii-runtime-go v1.142.0
)
