// Everything that we use of aws-cdk-lib beyond its public API stands here.
import { attachCustomSynthesis, ISynthesisSession, Stage } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';

/** Whether the Stage around a construct, or the Stage itself, has been synthesized, as `pipeline.addStage()` does at once. */
export function isSynthesized(construct: IConstruct): boolean {
  const stage = Stage.isStage(construct) ? construct : Stage.of(construct);
  return (stage as unknown as { assembly?: unknown } | undefined)?.assembly !== undefined;
}

/** Calls back while the assembly can still take an artifact. A validation plugin runs too late for that, and may change no file. */
export function onSynthesis(construct: Construct, onSynthesize: (session: ISynthesisSession) => void): void {
  attachCustomSynthesis(construct, { onSynthesize });
}
