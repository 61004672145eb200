import * as path from 'node:path';
import { App, CfnResource, NestedStack, Stack, StackProps, Stage, Tags } from 'aws-cdk-lib';
import { CfnWorkGroup } from 'aws-cdk-lib/aws-athena';
import { CfnTable } from 'aws-cdk-lib/aws-glue';
import { Bucket, IBucket } from 'aws-cdk-lib/aws-s3';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { Activity, DefinitionBody, StateMachine, StateMachineType } from 'aws-cdk-lib/aws-stepfunctions';
import { CfnInclude } from 'aws-cdk-lib/cloudformation-include';
import { Construct } from 'constructs';
import { AWAITED_QUERY, reasonsOf } from './support';
import { check } from '../../src/cli/check';
import { Inputs } from '../../src/template/inputs';
import { ACCOUNT, findingOf, folderOf, range, resource, rulesOf, tagList, workGroup } from '../support/templates';

const IRELAND = { env: { account: ACCOUNT, region: 'eu-west-1' } };
const OHIO = { env: { account: ACCOUNT, region: 'us-east-2' } };

function checkApp(build: (app: App) => void, context: Record<string, unknown> = {}) {
  const app = new App({ outdir: folderOf(), context, builtinCloudFormationValidation: false });
  build(app);
  return check(new Inputs([app.synth().directory]), {});
}

function lakeIn(scope: Construct): Bucket {
  const bucket = new Bucket(scope, 'Lake');
  new CfnTable(scope, 'Events', { catalogId: ACCOUNT, databaseName: 'lake', tableInput: { storageDescriptor: { location: bucket.s3UrlForObject('a/') } } });
  return bucket;
}

function resultsTo(scope: Construct, bucket: IBucket): CfnWorkGroup {
  return new CfnWorkGroup(scope, 'Group', { name: 'a', workGroupConfiguration: { resultConfiguration: { outputLocation: bucket.s3UrlForObject('out/') } } });
}

describe.each(['strong', 'weak', 'both'])('a bucket keeps its identity through %s references', (strength) => {
  const context = { '@aws-cdk/core:defaultCrossStackReferences': strength };

  test.each<[string, StackProps, StackProps]>([
    ['with no environment', {}, {}],
    ['in one Region', IRELAND, IRELAND],
    ['across Regions', { ...IRELAND, crossRegionReferences: true }, { ...OHIO, crossRegionReferences: true }],
  ])('%s', (_name, producer, consumer) => {
    const report = checkApp((app) => resultsTo(new Stack(app, 'Users', consumer), lakeIn(new Stack(app, 'Data', producer))), context);
    expect(findingOf(report, 'results-bucket-shared')).toMatchObject({ constructPath: 'Users/Group', otherStacks: ['Data'] });
  });

  test('between the nested stacks of two stacks', () => {
    const report = checkApp((app) => resultsTo(new NestedStack(new Stack(app, 'Users'), 'In'), lakeIn(new NestedStack(new Stack(app, 'Data'), 'In'))), context);
    expect(findingOf(report, 'results-bucket-shared').constructPath).toBe('Users/In/Group');
  });

  test('and its ARN', () => {
    const report = checkApp((app) => {
      const users = new Stack(app, 'Users');
      resultsTo(users, Bucket.fromBucketArn(users, 'Imported', lakeIn(new Stack(app, 'Data')).bucketArn));
    }, context);
    expect(rulesOf(report)).toEqual(['results-bucket-shared']);
  });
});

test('follows parameters and outputs between nested stacks in a Stage', () => {
  const report = checkApp((app) => {
    const stack = new Stack(new Stage(new Stage(app, 'Prod'), 'Europe'), 'All');
    resultsTo(new NestedStack(new NestedStack(stack, 'Users'), 'Deeper'), lakeIn(new NestedStack(stack, 'Data')));
    new Stage(app, 'Empty');
  });
  expect(findingOf(report, 'results-bucket-shared')).toMatchObject({
    constructPath: 'Prod/Europe/All/Users/Deeper/Group', file: expect.stringMatching(/nested\.template\.json$/), line: 3,
  });
  expect(report).toMatchObject({ unchecked: [], summary: { stacks: 4 } });
});

test('buckets with one logical id in two stacks are two buckets', () => {
  const report = checkApp((app) => {
    lakeIn(new Stack(app, 'Data'));
    const users = new Stack(app, 'Users');
    resultsTo(users, new Bucket(users, 'Lake'));
  });
  expect(report).toMatchObject({ findings: [], unchecked: [] });
});

test.each([[IRELAND, ['name-unique']], [OHIO, []]])('Stages share names by environment: %j', (second, rules) => {
  const report = checkApp((app) => [IRELAND, second].forEach((props, i) =>
    new Activity(new Stack(new Stage(app, `Stage${i}`, props), 'Work'), 'Review', { activityName: 'review' })));
  expect(rulesOf(report)).toEqual(rules);
});

test.each([{}, { 'aws:cdk:disable-asset-staging': true }])('reads a definition from a file asset, with the context %j', (context) => {
  const file = path.join(folderOf({ 'flow.asl.json': AWAITED_QUERY }), 'flow.asl.json');
  const report = checkApp((app) => new StateMachine(new NestedStack(new Stack(new Stage(app, 'Prod'), 'All'), 'In'), 'Flow', {
    definitionBody: DefinitionBody.fromFile(file), stateMachineType: StateMachineType.EXPRESS,
  }), context);
  expect(reasonsOf(report)).toEqual([]);
  expect(findingOf(report, 'express-unsupported').constructPath).toBe('Prod/All/In/Flow/Resource');
});

test('sees CfnInclude with its nested stacks', () => {
  const folder = folderOf({
    'parent.json': { Resources: { Child: resource('CloudFormation::Stack', { TemplateURL: 'https://example.com/child.json' }) } },
    'child.json': { Resources: { Group: { ...workGroup('a b'), Metadata: { 'aws:cdk:path': 'Old/Group' } } } },
  });
  const report = checkApp((app) => new CfnInclude(new Stack(app, 'All'), 'Old', {
    templateFile: path.join(folder, 'parent.json'), loadNestedStacks: { Child: { templateFile: path.join(folder, 'child.json') } },
  }));
  expect(findingOf(report, 'name-format').constructPath).toBe('All/Old/Child/Child/Group');
});

test('sees overrides, and tags from aspects and stacks', () => {
  const report = checkApp((app) => {
    const stack = new Stack(app, 'All', { tags: { team: 'data' } });
    (new Bucket(stack, 'Overridden').node.defaultChild as CfnResource).addPropertyOverride('Tags', tagList(51));
    const tagged = new Bucket(stack, 'Tagged');
    range(50, (i) => Tags.of(tagged).add(`tag${i}`, 'x'));
  }, { '@aws-cdk/core:explicitStackTags': true });
  expect(report.findings.map(({ rule, constructPath }) => [rule, constructPath]))
    .toEqual([['tag-count', 'All/Overridden/Resource'], ['tag-count-risk', 'All/Tagged/Resource']]);
});

test('the synthesis before a lookup has no error from the stand-in value', () => {
  const report = checkApp((app) => {
    const stack = new Stack(app, 'All', IRELAND);
    new CfnResource(stack, 'Review', { type: 'AWS::StepFunctions::Activity', properties: { Name: StringParameter.valueFromLookup(stack, '/team/name') } });
  });
  expect(report).toMatchObject({ findings: [], unchecked: [{ logicalId: 'Review' }] });
});
