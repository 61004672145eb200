import { App, Stack, Stage } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { AthenaQuery, GuardedStateMachine, GuardedWorkGroup, QuotaAlarms, QuotaDashboard, QuotaGuard } from 'cdk-quota-guard';

const app = new App({ outdir: 'cdk.out' });
const stack = new Stack(new Stage(app, 'Prod'), 'Data');
QuotaGuard.apply(app, { quotas: [{ id: 'athena.active-dml-queries', value: 100 }] });
QuotaAlarms.apply(app);

const workGroup = new GuardedWorkGroup(stack, 'Analysts');
const each = new sfn.Map(stack, 'EachDay', { maxConcurrency: 10 })
  .itemProcessor(new AthenaQuery(stack, 'Load', { workGroup, queryString: 'SELECT 1' }));
new GuardedStateMachine(stack, 'Backfill', {
  definitionBody: sfn.DefinitionBody.fromChainable(each),
  workload: { items: { EachDay: 365 } },
}).addAlias('live');
new QuotaDashboard(stack, 'Quotas');
new sfn.CfnActivity(stack, 'Review', { name: process.argv[2] === 'bad' ? 'needs review' : 'review' });

app.synth();
