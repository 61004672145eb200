import { REFERENCE_PATTERN } from '../../template/references';
import { Written } from '../../template/written';
import { asText, isObject, Json, JSON_STRING_PATTERN, tryJson } from '../../util/json';

/** Of an input transformer and of Scheduler, `<aws.scheduler.scheduled-time>`; or of CodePipeline, `#{Source.CommitId}`. */
const PLACEHOLDER = /<([\w.$-]+)>|#\{[\w.@-]+\}/g;
const STRING_OR_REFERENCE = new RegExp(`${JSON_STRING_PATTERN}|${REFERENCE_PATTERN}`, 'g');

/** JSON that a template holds as text or as an object. A placeholder that `isFilled` picks becomes a reference. */
export function jsonAt(place: Written | undefined, isFilled: (name: string) => boolean = () => false): Json | undefined {
  const value = place?.value;
  if (!place || isObject(value)) return value;
  const text = asText(value)
    ?.replace(PLACEHOLDER, (whole, name: string = whole) => (isFilled(name) ? place.stack.references.fresh({ label: name }) : whole))
    .replace(STRING_OR_REFERENCE, (match) => (match[0] === '"' ? match : `"${match}"`));
  return tryJson(text ?? '');
}

/** The one value at a path. Where a condition chooses among several, none is the input for certain. */
export function sole(place: Written, ...path: string[]): Written | undefined {
  const found = place.all(...path);
  return found.length === 1 ? found[0] : undefined;
}
