import assert from 'node:assert';
import { App, Stack, Validations } from 'aws-cdk-lib';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { NagPack } from 'cdk-nag';
import { QuotaChecks } from 'cdk-quota-guard';

class OwnChecks extends QuotaChecks {}
for (const kind of [OwnChecks, QuotaChecks, NagPack]) assert(new OwnChecks() instanceof kind);

const app = new App({ outdir: 'cdk.out' });
Validations.of(app).addPlugins(new QuotaChecks(app));
new sfn.CfnActivity(new Stack(app, 'Data'), 'Review', { name: 'needs review' });
app.synth();
