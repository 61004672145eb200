import { LimitSources } from '../quotas/limits';
import { validateOverride, validateShare } from '../quotas/overrides';
import { InputError } from '../util/input-error';

export interface Options extends LimitSources {
  readonly nearLimitThreshold?: number;
  readonly strict?: boolean;
}

export const DEFAULT_NEAR_LIMIT_THRESHOLD = 0.8;

export function validateOptions({ quotas, reservedShares, nearLimitThreshold }: Options): void {
  quotas?.forEach(validateOverride);
  reservedShares?.forEach(validateShare);
  if (nearLimitThreshold !== undefined && !(nearLimitThreshold > 0 && nearLimitThreshold <= 1)) {
    throw new InputError(`The near-limit threshold must be above 0 and at most 1, got ${nearLimitThreshold}.`);
  }
}
