// Step Functions authorizes a call to an alias on the state machine's own ARN, with the alias in a condition key.
// The CDK's tasks, `StateMachineGrants` and HTTP integration allow just the ARN that they are given, which is too little.
import { Stage } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { IConstruct } from 'constructs';
import { afterChildren, visitEarly } from '../cdk/aspects';
import { getOrCreate } from '../util/collections';
import { asList, asObject, at, Json, stringsIn } from '../util/json';

interface Alias extends IConstruct {
  readonly aliasName: string;
  readonly stateMachineArn: string;
  readonly stateMachine: sfn.IStateMachine;
}

const ALIASES_BY_STAGE = new WeakMap<IConstruct, Map<string, Alias>>();

export function onlyThrough(aliasName: string): Record<string, Record<string, unknown>> {
  return { 'ForAnyValue:StringEquals': { 'states:StateMachineQualifier': [aliasName] } };
}

/** At synthesis, makes each statement that names only the alias's ARN take effect. */
export function completePolicies(alias: Alias): void {
  const stage = Stage.of(alias) ?? alias.node.root;
  const aliases = ALIASES_BY_STAGE.get(stage) ?? new Map<string, Alias>();
  aliases.set(alias.stateMachineArn, alias);
  if (ALIASES_BY_STAGE.has(stage)) return;
  ALIASES_BY_STAGE.set(stage, aliases);
  const complete = completer(aliases);
  const completeAll = () => stage.node.findAll().forEach(complete);
  // Early, because a role's own aspect divides its statements among policies by their size.
  visitEarly(stage, 'addAlias()', (construct) => {
    // Other aspects may have added statements since.
    if (construct !== stage) return complete(construct);
    // An alias that an aspect makes later needs a visit of its own.
    ALIASES_BY_STAGE.delete(stage);
    completeAll();
    // An aspect may add to a policy that it has passed.
    afterChildren(stage, completeAll);
  });
}

/** Gives a policy the counterparts that it does not have yet. */
function completer(aliases: ReadonlyMap<string, Alias>): (construct: IConstruct) => void {
  const added = new Map<IConstruct, Set<string>>();
  return (policy) => {
    if (!(policy instanceof iam.Policy || policy instanceof iam.ManagedPolicy)) return;
    // A role moves statements from its default policy to those that it makes for the overflow.
    const known = getOrCreate(added, /^(Default|Overflow)Policy\d*$/.test(policy.node.id) ? policy.node.scope! : policy, () => new Set());
    for (const counterpart of asList(at(policy.document.toJSON(), 'Statement')).flatMap((statement) => counterpartsOf(statement, aliases))) {
      // By action, since statements may have been merged.
      const { Action, ...rest } = counterpart.toJSON();
      const keys = [Action].flat().map((action) => JSON.stringify([action, rest]));
      if (!keys.every((key) => known.has(key))) policy.addStatements(counterpart);
      keys.forEach((key) => known.add(key));
    }
  };
}

function counterpartsOf(statement: Json, aliases: ReadonlyMap<string, Alias>): iam.PolicyStatement[] {
  const arns = stringsIn(at(statement, 'Resource'));
  return arns.flatMap((arn) => {
    const alias = aliases.get(arn);
    if (!alias || arns.includes(alias.stateMachine.stateMachineArn)) return [];
    const counterpart = iam.PolicyStatement.fromJson({ ...asObject(statement), Sid: undefined, Resource: alias.stateMachine.stateMachineArn });
    // The answer to a callback carries a token, and no alias.
    const isCallback = counterpart.actions.length > 0 && counterpart.actions.every((action) => action.startsWith('states:SendTask'));
    if (!isCallback) counterpart.addConditions(onlyThrough(alias.aliasName));
    return counterpart;
  });
}
