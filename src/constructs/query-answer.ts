// Follows a query's shortened answer through a definition, to find the states that read what was left out of it.
import { asList, asObject, asText, isObject, Json, JsonObject, stringsIn } from '../util/json';

/** The keys from the root of a state's data to the answer's `QueryExecution`. `*` is any item of a list. */
type Place = readonly string[];

interface Node {
  readonly name: string;
  readonly state: JsonObject;
  readonly isJsonata: boolean;
  /** The paths into its input that it reads, each as JSONPath. */
  readonly reads: string[];
  readonly siblings: Map<string, Node>;
  /** The first state of each branch, or of the item processor. */
  readonly starts: Node[];
  /** The Map or Parallel around the state, and where it collects this graph's output. */
  readonly parent?: { readonly node: Node; readonly key: string };
}

export interface LostRead {
  readonly stateName: string;
  readonly path: string;
}

const [ANSWER, ID] = ['QueryExecution', 'QueryExecutionId'];
const STEPS = String.raw`(?:\.\w+|\[(?:\d+|\*|'[^']*')\])*`;
const JSON_PATH = new RegExp(String.raw`(?<![\w$])\$(?![\w$])(${STEPS})`, 'g');
const JSONATA_PATH = new RegExp(String.raw`\$states\.input\b(${STEPS})`, 'g');
/** The fields of a JSONPath state that read its input, apart from those that `readsOf` treats by themselves. */
const INPUT_FIELDS = ['ItemsPath', 'SecondsPath', 'TimestampPath', 'ErrorPath', 'CausePath', 'TimeoutSecondsPath', 'HeartbeatSecondsPath', 'MaxConcurrencyPath'];
const TEMPLATE_FIELDS = ['Parameters', 'ItemSelector', 'ItemReader', 'ItemBatcher', 'ResultWriter', 'Credentials', 'Choices'];
const HAS_RESULT = ['Task', 'Map', 'Parallel'];
/** A loop can nest its data without end. */
const DEEPEST = 12;

/** The states of a definition, indexed once for all its queries. */
export class AnswerFlow {
  private readonly nodes = new Map<string, Node>();
  /** In most definitions no path leads into an answer but for its id, and nothing need be followed. */
  private mayLose = false;

  constructor(private readonly definition: JsonObject) {
    this.index(definition);
  }

  /** The reads of more than the id, in the states that the answer of the given query reaches unchanged. */
  public lostReadsOf(stateName: string): LostRead[] {
    const lost: LostRead[] = [];
    const seen = new Set<string>();
    const queue: [Node, Place][] = [];
    const enter = (node: Node | undefined, place: Place | undefined) => {
      const key = JSON.stringify([node?.name, place]);
      if (node && place && place.length <= DEEPEST && !seen.has(key)) queue.push([node, place]);
      seen.add(key);
    };
    const leave = (node: Node, place: Place | undefined): void => {
      if (!place) return;
      const { state, parent } = node;
      const names = [state.Next, state.Default, ...asList(state.Choices).map((rule) => asObject(rule).Next)];
      for (const name of names) enter(node.siblings.get(String(name)), place);
      if (parent && (state.End || state.Type === 'Succeed')) leave(parent.node, resultIn(parent.node, [parent.key, ...place]));
    };

    const query = this.mayLose && this.nodes.get(stateName);
    if (query) leave(query, query.isJsonata ? [ANSWER] : placed(query.state, [ANSWER]));
    for (const [node, raw] of queue) {
      const { state, isJsonata, name } = node;
      const input = below(raw, state.InputPath);
      const reads = [...isCut(raw, asText(state.InputPath)) ? [String(state.InputPath)] : [], ...node.reads.filter((path) => isCut(input, path))];
      lost.push(...reads.map((path) => ({ stateName: name, path: isJsonata ? path.replace('$', '$states.input') : path })));
      for (const start of node.starts) enter(start, innerInput(node, input));
      leave(node, inputKept(node, raw));
    }
    return lost;
  }

  private index(graph: JsonObject, parent?: Node['parent']): Node[] {
    const siblings = new Map<string, Node>();
    for (const [name, value] of Object.entries(asObject(graph.States))) {
      const state = asObject(value);
      const isJsonata = (state.QueryLanguage ?? this.definition.QueryLanguage) === 'JSONata';
      const node: Node = { name, state, isJsonata, siblings, parent, starts: [], reads: readsOf(state, isJsonata) };
      this.mayLose ||= [...node.reads, state.InputPath, state.OutputPath].some((path) => String(path).replace(`${ANSWER}.${ID}`, '').includes(ANSWER));
      siblings.set(name, node);
      this.nodes.set(name, node);
      const processor = state.ItemProcessor ?? state.Iterator;
      if (processor) node.starts.push(...this.index(asObject(processor), { node, key: '*' }));
      asList(state.Branches).forEach((branch, i) => node.starts.push(...this.index(asObject(branch), { node, key: String(i) })));
    }
    return [siblings.get(String(graph.StartAt)) ?? []].flat();
  }
}

function keysOf(path: string): string[] {
  return [...path.matchAll(/\.(\w+)|\['([^']*)'\]|\[(\d+|\*)\]/g)].map(([, ...keys]) => keys.join(''));
}

function isSameKey(a: string, b: string): boolean {
  return a === b || ([a, b].includes('*') && [a, b].every((key) => /^(\d+|\*)$/.test(key)));
}

function startsWith(keys: Place, start: Place): boolean {
  return start.length <= keys.length && start.every((key, i) => isSameKey(key, keys[i]));
}

function isCut(place: Place | undefined, path: string | undefined): boolean {
  const keys = keysOf(path ?? '');
  // JSONata reads a field of every item in a list with no index.
  return place !== undefined && [place, place.filter((key) => key !== '*')].some((answer) => {
    if (startsWith(keys, answer)) return (keys[answer.length] ?? ID) !== ID;
    // A task that does not wait has the id at the top.
    return answer.at(-1) === ANSWER && startsWith(keys, [...answer.slice(0, -1), ID]);
  });
}

/** The place of the answer in what an InputPath, OutputPath or ItemsPath selects. */
function below(place: Place | undefined, path: Json | undefined): Place | undefined {
  if (path === undefined || !place) return place;
  const keys = typeof path === 'string' && new RegExp(`^\\$${STEPS}$`).test(path) ? keysOf(path) : undefined;
  return keys && startsWith(place, keys) ? place.slice(keys.length) : undefined;
}

/** The place in a JSONPath state's output of what its result holds at `place`. */
function placed({ ResultPath = '$', OutputPath }: JsonObject, place: Place): Place | undefined {
  return ResultPath === null ? undefined : below([...keysOf(String(ResultPath)), ...place], OutputPath);
}

function resultIn({ state, isJsonata }: Node, place: Place): Place | undefined {
  if (state.ResultSelector !== undefined || state.Output !== undefined || state.ResultWriter) return undefined;
  return isJsonata ? place : placed(state, place);
}

/** The place in a state's output of what its input holds at `place`. */
function inputKept({ state, isJsonata }: Node, place: Place): Place | undefined {
  if (isJsonata) {
    const hasResult = HAS_RESULT.includes(String(state.Type));
    const outputs = [state, ...asList(state.Choices).map(asObject)].map(({ Output }) => Output);
    return outputs.every((output) => (output === undefined ? !hasResult : /^\{%\s*\$states\.input\s*%\}$/.test(String(output)))) ? place : undefined;
  }
  const { ResultPath = '$', InputPath, OutputPath } = state;
  const isOverwritten = ResultPath !== null && startsWith(place, keysOf(String(ResultPath)));
  if (!isOverwritten) return below(place, OutputPath);
  return passesInput(state) ? below(below(place, InputPath), OutputPath) : undefined;
}

function passesInput({ Type, Result, Parameters, ResultPath = '$' }: JsonObject): boolean {
  return !HAS_RESULT.includes(String(Type)) && Result === undefined && Parameters === undefined && ResultPath === '$';
}

function innerInput({ state }: Node, input: Place | undefined): Place | undefined {
  if (['Parameters', 'Arguments', 'ItemSelector', 'Items', 'ItemReader', 'ItemBatcher'].some((field) => state[field] !== undefined)) return undefined;
  if (state.Type === 'Parallel') return input;
  const items = below(input, state.ItemsPath);
  return items?.[0] === '*' ? items.slice(1) : undefined;
}

function readsOf(state: JsonObject, isJsonata: boolean): string[] {
  const pathsIn = (texts: string[], pattern: RegExp) => texts.flatMap((text) => [...text.matchAll(pattern)].map(([, steps]) => `$${steps}`));
  if (isJsonata) {
    const own = { ...state, Branches: undefined, ItemProcessor: undefined, Iterator: undefined };
    return pathsIn(stringsIn(own).filter((text) => text.startsWith('{%')), JSONATA_PATH);
  }
  const templates = [...TEMPLATE_FIELDS, ...passesInput(state) ? ['Assign'] : []].flatMap((field) => expressionsIn(state[field]));
  const paths = [...INPUT_FIELDS, ...passesInput(state) ? ['OutputPath'] : []].flatMap((field) => asText(state[field]) ?? []);
  return pathsIn([...templates, ...paths], JSON_PATH);
}

/** The values in a payload template or a choice rule that are paths, or intrinsic calls on them. */
function expressionsIn(value: Json | undefined): string[] {
  if (!isObject(value)) return asList(value).flatMap(expressionsIn);
  return Object.entries(value).flatMap(([key, item]) => (typeof item === 'string' && /\.\$$|^Variable$|(Equals|Than)Path$/.test(key) ? item : expressionsIn(item)));
}
