import { failureOf } from './failure';
import { collect, collectNames, nameInArn, sortedRecord } from './lists';
import { PARTS } from './parts';
import { CloudFormationClient, paginateListStackResources, paginateListStacks, StackStatus } from './sdk.js';
import { Session } from './session';
import { RegionSnapshot } from '../quotas/snapshot';

type Deployed = [logicalId: string, name: string][];

const itself = (physicalId: string) => physicalId;

/** The counted types, each with the way from its physical id to its name. */
const NAME_OF = new Map<string | undefined, (physicalId: string) => string>([
  ['AWS::Athena::PreparedStatement', (statementAndWorkGroup) => statementAndWorkGroup.split('|')[0]],
  ['AWS::Athena::WorkGroup', itself],
  ['AWS::Glue::Database', itself],
  ['AWS::S3::Bucket', itself],
  ['AWS::StepFunctions::Activity', nameInArn],
  ['AWS::StepFunctions::StateMachine', nameInArn],
  ['AWS::StepFunctions::StateMachineAlias', nameInArn],
  ['AWS::StepFunctions::StateMachineVersion', nameInArn],
]);

/** A resource in one of these states does not exist, or is no longer the stack's: the next deployment creates a new one. */
const NOT_DEPLOYED = new Set<string | undefined>(['CREATE_FAILED', 'DELETE_COMPLETE', 'DELETE_SKIPPED']);

export async function readStacks(session: Session): Promise<RegionSnapshot['stacks']> {
  const roots = await session.read(PARTS.stacks, () => rootStacks(session));
  if (!roots) return null;

  const client = new CloudFormationClient(session.clientConfig());
  const stacks = await session.readEach(PARTS.stackResources, roots, (root) => deployedBy(root, client, session));
  return sortedRecord([...stacks]
    .filter(([, deployed]) => deployed?.length !== 0)
    .map(([root, deployed]) => [root, deployed && sortedRecord(deployed)]));
}

function rootStacks(session: Session): Promise<string[]> {
  // Unfiltered, the list holds every stack deleted in the last 90 days.
  const StackStatusFilter = Object.values(StackStatus).filter((status) => status !== StackStatus.DELETE_COMPLETE);
  const pages = paginateListStacks({ client: new CloudFormationClient(session.clientConfig()) }, { StackStatusFilter }, session.callOptions);
  return collectNames(pages, (page) => page.StackSummaries?.filter((stack) => !stack.ParentId).map((stack) => stack.StackName));
}

async function deployedBy(StackName: string, client: CloudFormationClient, session: Session): Promise<Deployed> {
  const resources = await collect(paginateListStackResources({ client }, { StackName }, session.callOptions), (page) => page.StackResourceSummaries);
  const deployed: Deployed = [];
  for (const { LogicalResourceId: logicalId, PhysicalResourceId: physicalId, ResourceType: type, ResourceStatus: status } of resources) {
    if (!logicalId || !physicalId || NOT_DEPLOYED.has(status)) continue;
    const name = NAME_OF.get(type)?.(physicalId);
    if (name) deployed.push([logicalId, name]);
    if (type !== 'AWS::CloudFormation::Stack') continue;
    const nested = await deployedBy(physicalId, client, session).catch((error): Deployed => {
      if (failureOf(error) === 'gone') return [];
      throw error;
    });
    for (const [path, nestedName] of nested) deployed.push([`${logicalId}/${path}`, nestedName]);
  }
  return deployed;
}
