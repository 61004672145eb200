// Everything that we use of aws-cdk-lib beyond its public API stands here.
import { Stage } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';

/** Whether the Stage around a construct, or the Stage itself, has been synthesized, as `pipeline.addStage()` does at once. */
export function isSynthesized(construct: IConstruct): boolean {
  const stage = Stage.isStage(construct) ? construct : Stage.of(construct);
  return (stage as unknown as { assembly?: unknown } | undefined)?.assembly !== undefined;
}
