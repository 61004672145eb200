/** Templates written without the CDK. */

const invoke = { Type: 'Task', Resource: 'arn:aws:states:::lambda:invoke', Parameters: { FunctionName: 'work' } };

function stateMachine(StartAt: string, States: object, Workload?: object): string {
  const Properties = { RoleArn: 'arn:aws:iam::111111111111:role/flow', DefinitionString: JSON.stringify({ StartAt, States }) };
  const Metadata = Workload && { QuotaGuard: { Workload } };
  return JSON.stringify({ Resources: { Flow: { Type: 'AWS::StepFunctions::StateMachine', Properties, Metadata } } });
}

/** Links `count` steps, each of which starts at its own name and goes on to `next`, and ends with one Succeed state. */
function inARow(count: number, step: (name: string, next: string) => object): string {
  const steps = Array.from({ length: count }, (_, index) => Object.entries(step(`S${index}`, `S${index + 1}`)));
  return stateMachine('S0', { ...Object.fromEntries(steps.flat()), [`S${count}`]: { Type: 'Succeed' } });
}

/** One state in five is a task, which keeps 5,000 states within the history limit. */
export function states(count: number): string {
  return inARow(count - 1, (name, Next) => ({ [name]: /[05]$/.test(name) ? { ...invoke, Next } : { Type: 'Pass', Next } }));
}

/** Each Choice may skip a task, so there are 2 ** count paths. */
export function choices(count: number): string {
  return inARow(count, (name, Next) => ({
    [name]: { Type: 'Choice', Choices: [{ Variable: `$.${name}`, BooleanEquals: true, Next: `${name}Task` }], Default: Next },
    [`${name}Task`]: { ...invoke, Next },
  }));
}

export function mapOf(items: number): string {
  const ItemProcessor = { StartAt: 'Work', States: { Work: { ...invoke, End: true } } };
  return stateMachine('Each', { Each: { Type: 'Map', ItemProcessor, ResultPath: null, End: true } }, { Items: { Each: items } });
}

export const SMALL_YAML = `
Parameters:
  Role: { Type: String }
Resources:
  Results:
    Type: AWS::S3::Bucket
  Queries:
    Type: AWS::Athena::WorkGroup
    Properties:
      Name: !Sub \${AWS::StackName}-queries
      WorkGroupConfiguration:
        ResultConfiguration:
          OutputLocation: !Sub s3://\${Results}/
  Flow:
    Type: AWS::StepFunctions::StateMachine
    Properties:
      RoleArn: !Ref Role
      Definition:
        StartAt: Count
        States:
          Count:
            Type: Task
            Resource: arn:aws:states:::athena:startQueryExecution.sync
            Parameters:
              QueryString: SELECT count(*) FROM events
              WorkGroup: !Ref Queries
            End: true
`;
