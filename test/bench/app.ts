// The app that is timed. It is compiled beforehand and runs under plain node: `node app.js VARIANT RESOURCES OUTDIR`.
/* eslint-disable @typescript-eslint/no-require-imports */
import { App, Validations } from 'aws-cdk-lib';
import recommendedFlags from 'aws-cdk-lib/recommended-feature-flags.json';
import { addLake, Library } from './lake';

// Each is loaded only by the variants that use it, so that loading counts as their cost.
const library = (): Library => require(process.env.BENCH_PACKAGE!);
const nag = (): typeof import('cdk-nag') => require('cdk-nag');

const VARIANTS = {
  'bare': addLake,
  'builtin': addLake,
  'guard': (app: App, size: number) => {
    addLake(app, size);
    library().QuotaGuard.apply(app);
  },
  'nag': (app: App, size: number) => {
    addLake(app, size);
    Validations.of(app).addPlugins(new (nag().AwsSolutionsChecks)(app));
  },
  'pack': (app: App, size: number) => {
    addLake(app, size);
    Validations.of(app).addPlugins(new (library().QuotaChecks)(app));
  },
  'alarms': (app: App, size: number) => {
    addLake(app, size);
    library().QuotaAlarms.apply(app);
  },
  'constructs': (app: App, size: number) => addLake(app, size, { guarded: library() }),
  'faulty': (app: App, size: number) => addLake(app, size, { faulty: true }),
  'faulty-guard': (app: App, size: number) => {
    addLake(app, size, { faulty: true });
    library().QuotaGuard.apply(app);
  },
};

export type Variant = keyof typeof VARIANTS;

const [variant, size, outdir] = process.argv.slice(2);
const app = new App({
  outdir,
  builtinCloudFormationValidation: variant === 'builtin',
  // What `cdk synth` gives a new project.
  context: { ...recommendedFlags, 'aws:cdk:enable-path-metadata': true },
});
VARIANTS[variant as Variant](app, Number(size));
app.synth();
