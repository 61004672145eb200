import sys

from aws_cdk import App, Stack, Stage
from aws_cdk import aws_stepfunctions as sfn
from cdk_quota_guard import (
    AthenaQuery,
    GuardedStateMachine,
    GuardedWorkGroup,
    QuotaAlarms,
    QuotaDashboard,
    QuotaGuard,
    QuotaOverride,
    Workload,
)

app = App(outdir="cdk.out")
stack = Stack(Stage(app, "Prod"), "Data")
QuotaGuard.apply(app, quotas=[QuotaOverride(id="athena.active-dml-queries", value=100)])
QuotaAlarms.apply(app)

work_group = GuardedWorkGroup(stack, "Analysts")
each = sfn.Map(stack, "EachDay", max_concurrency=10).item_processor(
    AthenaQuery(stack, "Load", work_group=work_group, query_string="SELECT 1")
)
GuardedStateMachine(
    stack,
    "Backfill",
    definition_body=sfn.DefinitionBody.from_chainable(each),
    workload=Workload(items={"EachDay": 365}),
).add_alias("live")
QuotaDashboard(stack, "Quotas")
sfn.CfnActivity(stack, "Review", name="needs review" if sys.argv[1] == "bad" else "review")

app.synth()
