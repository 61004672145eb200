import { ArnFormat, Aws, CfnResource, Fn, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { markAsPoolPart } from './parts';
import { RUNNER_PREFIX } from './protocol';
import type { IQueryPool } from './query-pool';
import { runnerDefinition } from './runner-definition';
import { physicalName } from '../../cdk/scopes';
import { acknowledge } from '../nag';

const ID = 'QueryPoolRunner';
/** What the prefix and the stack's id leave of a state machine's 80 characters. */
const MAX_OWN_NAME_LENGTH = 80 - RUNNER_PREFIX.length - 37;

/** The workflow that runs the pooled queries of one state machine. It has that machine's role, so they have its grants and no other's. */
export class Runner extends Construct {
  public static of(machine: sfn.StateMachine): Runner {
    return machine.node.tryFindChild(ID) as Runner | undefined ?? new Runner(machine);
  }

  public readonly arn: string;
  private readonly grantee: iam.IPrincipal;
  private readonly pools = new Set<IQueryPool>();

  private constructor(machine: sfn.StateMachine) {
    super(machine, ID);
    // The stack's id lets one template be deployed twice.
    const stackId = Fn.select(2, Fn.split('/', Aws.STACK_ID));
    const name = `${RUNNER_PREFIX}${physicalName(machine.node.scope!, machine.node.id, MAX_OWN_NAME_LENGTH)}-${stackId}`;
    const resource = new sfn.CfnStateMachine(this, 'Resource', {
      stateMachineName: name,
      roleArn: machine.role.roleArn,
      definitionString: Stack.of(this).toJsonString(runnerDefinition(Aws.PARTITION)),
    });
    acknowledge(resource, 'SF1', 'Step Functions keeps the whole history of a Standard execution itself.');
    acknowledge(resource, 'SF2', 'The runner has the role of its state machine, and must not need more of it for tracing.');
    this.arn = resource.ref;

    // The CDK keeps only a role's default policy within IAM's size. That of another stack's role would make its stack refer to this one.
    this.grantee = Stack.of(machine.role) === Stack.of(this) ? machine.role : this.policyOn(machine).grantPrincipal;
    this.allow('states:StartExecution', 'stateMachine', name);
    markAsPoolPart(this);
  }

  public use(pool: IQueryPool): void {
    if (this.pools.has(pool)) return;
    this.pools.add(pool);
    this.allow('lambda:InvokeFunction', 'function', pool.queryPoolName);
  }

  /** By name: the runner inherits its state machine's dependencies, so a reference to it could close a cycle through the role. */
  private allow(action: string, resource: string, resourceName: string): void {
    const arn = Stack.of(this).formatArn({ service: action.split(':')[0], resource, resourceName, arnFormat: ArnFormat.COLON_RESOURCE_NAME });
    this.grantee.addToPrincipalPolicy(new iam.PolicyStatement({ actions: [action], resources: [arn] }));
  }

  private policyOn(machine: sfn.StateMachine): iam.Policy {
    const policy = new iam.Policy(this, 'Policy');
    machine.role.attachInlinePolicy(policy);
    (machine.node.defaultChild as CfnResource).node.addDependency(policy);
    return policy;
  }
}
