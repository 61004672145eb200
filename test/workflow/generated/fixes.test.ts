import fc from 'fast-check';
import { Flow, flows, machineOf, NAME, Node, nodesIn } from './workflows';
import { Finding } from '../../../src/report/report';
import { checkResources } from '../../support/templates';
import { figureIn, SMALL_REGION } from '../support';

const findingsOf = (flow: Flow) => checkResources({ Flow: machineOf(flow) }, { region: SMALL_REGION }).findings;
const samples = fc.sample(fc.noBias(flows), { seed: 2, numRuns: 400 }).map((flow) => ({ flow, findings: findingsOf(flow) }));

interface Change {
  readonly flow: Flow;
  readonly figure: number;
  /** Those that the advice names, or else that of the finding. */
  readonly nodes: Node[];
  readonly advice: string;
}

const set = (key: string) => ({ nodes, figure }: Change) => nodes.forEach((node) => Object.assign(node, { [key]: figure }));

function lengthenWaits(change: Change): void {
  const polls = nodesIn(change.flow.body).filter((node) => node.kind === 'poll' && node.seconds < change.figure);
  set('seconds')(change.advice.includes('beside it') ? { ...change, nodes: polls } : change);
}

/** A poll has a finding of its own. Any other finding is on the whole load, whichever state it names. */
function isSameCause(a: Finding, b: Finding): boolean {
  const isWhole = ({ observed, message }: Finding) => observed !== undefined && !message.startsWith('The polling loop');
  const load = ({ quota }: Finding) => quota?.replace(/-burst$/, '-rate');
  return load(a) === load(b) && (isWhole(a) ? isWhole(b) : a.state === b.state);
}

test.each<[string, RegExp, (change: Change) => void]>([
  ['MaxConcurrency', /MaxConcurrency to ([\d,]+) on '\w+'((,| and) '\w+')*/, set('width')],
  ['number of items', /give it ([\d,]+) at most/, set('items')],
  ['number of laps', /End the loop at '\w+' after ([\d,]+) lap/, (change) => set(change.nodes[0].kind === 'poll' ? 'giveUp' : 'laps')(change)],
  ['wait', / Seconds to ([\d,]+) on '\w+'( and in the loops beside it)?/, lengthenWaits],
  ['timeout', /TimeoutSeconds to ([\d,]+)/, ({ flow, figure }) => Object.assign(flow, { timeout: figure })],
])('the suggested %s leaves no finding on that load', (_, pattern, apply) => {
  const advised = samples.flatMap(({ flow, findings }) => findings.filter(({ fix }) => pattern.test(fix)).map((finding) => ({ flow, finding })));
  const left = advised.slice(0, 60).flatMap(({ flow: before, finding }) => {
    const flow: Flow = JSON.parse(JSON.stringify(before));
    const [advice] = pattern.exec(finding.fix)!;
    const nodes = [...(advice.includes("'") ? advice : finding.state ?? '').matchAll(NAME)].map(([, id]) => nodesIn(flow.body)[Number(id)]);
    apply({ flow, nodes, advice, figure: figureIn(advice, pattern) });
    return findingsOf(flow).filter((after) => isSameCause(finding, after))
      .map(({ message }) => `${finding.fix} => ${message} ${JSON.stringify(before)}`);
  });
  expect(left.sort((a, b) => a.length - b.length).slice(0, 3)).toEqual([]);
  expect(advised.length).toBeGreaterThanOrEqual(10);
});
