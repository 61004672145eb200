import { closest } from 'fastest-levenshtein';
import { quote } from './format';

/** Longer text is no typing mistake, and would make the comparison slow. */
const MAX_TYPED_LENGTH = 200;

/** " Did you mean 'x'?" for the nearest candidate, or nothing where there is none. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const names = [...candidates];
  return names.length === 0 || typed.length > MAX_TYPED_LENGTH ? '' : ` Did you mean ${quote(closest(typed, names))}?`;
}
