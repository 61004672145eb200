package main

import (
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/jsii-runtime-go"
	guard "github.com/cdk-quota-guard/cdk-quota-guard-go/cdkquotaguard"
)

func main() {
	defer jsii.Close()

	app := awscdk.NewApp(&awscdk.AppProps{Outdir: jsii.String("cdk.out")})
	stack := awscdk.NewStack(awscdk.NewStage(app, jsii.String("Prod"), nil), jsii.String("Data"), nil)
	guard.QuotaGuard_Apply(app, &guard.QuotaGuardOptions{
		Quotas: &[]*guard.QuotaOverride{{Id: jsii.String("athena.active-dml-queries"), Value: jsii.Number(100)}},
	})
	guard.QuotaAlarms_Apply(app, nil)

	workGroup := guard.NewGuardedWorkGroup(stack, jsii.String("Analysts"), nil)
	load := guard.NewAthenaQuery(stack, jsii.String("Load"), &guard.AthenaQueryProps{WorkGroup: workGroup, QueryString: jsii.String("SELECT 1")})
	each := sfn.NewMap(stack, jsii.String("EachDay"), &sfn.MapProps{MaxConcurrency: jsii.Number(10)}).ItemProcessor(load, nil)
	guard.NewGuardedStateMachine(stack, jsii.String("Backfill"), &guard.GuardedStateMachineProps{
		DefinitionBody: sfn.DefinitionBody_FromChainable(each),
		Workload:       &guard.Workload{Items: &map[string]*float64{"EachDay": jsii.Number(365)}},
	}).AddAlias(jsii.String("live"), nil)
	guard.NewQuotaDashboard(stack, jsii.String("Quotas"), nil)

	name := "review"
	if os.Args[1] == "bad" {
		name = "needs review"
	}
	sfn.NewCfnActivity(stack, jsii.String("Review"), &sfn.CfnActivityProps{Name: &name})

	app.Synth(nil)
}
