// Builds the parts that the arguments name.
const { App, Stack, Stage, Validations } = require('aws-cdk-lib');
const sfn = require('aws-cdk-lib/aws-stepfunctions');
const { QuotaChecks, QuotaGuard } = require('cdk-quota-guard');

const app = new App({ outdir: 'cdk.out' });
const stacks = { top: new Stack(app, 'Top'), staged: new Stack(new Stage(app, 'Prod'), 'Data') };
const activity = (stack, id, name) => new sfn.CfnActivity(stack, id, { name });
const acknowledge = (construct, rule) => Validations.of(construct).acknowledge({ id: `QuotaGuard::${rule}`, reason: 'Known' });
activity(stacks.top, 'Sound', 'sound');

const parts = {
  'staged-error': () => activity(stacks.staged, 'Wrong', 'staged fault'),
  'top-error': () => activity(stacks.top, 'Wrong', 'top fault'),
  'warning': () => activity(stacks.staged, 'Accented', 'révision'),
  'acknowledged': () => Object.values(stacks).forEach((stack) => acknowledge(activity(stack, 'Known', 'known fault'), 'name-format')),
  'pack': () => Validations.of(app).addPlugins(new QuotaChecks(app)),
  'strict': () => QuotaGuard.apply(app, { strict: true }),
};
for (const part of process.argv.slice(2)) parts[part]();

QuotaGuard.apply(app);
app.synth();
