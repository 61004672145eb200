import { Quota, QuotaScope } from './quota';

const DATE = '2027-01-02';
export const DOCS = 'https://docs.aws.amazon.com';
export const MINUTE = 60;
export const DAY = 86_400;
export const KIB = 1024;

export type QuotaDetails = Partial<Omit<Quota, 'id' | 'name' | 'value' | 'unit'>>;

/** Makes the quotas of one service. Unless its details say otherwise, a quota is hard and counted by account and Region. */
export function quotasOf(prefix: string, serviceCode: string, source: string) {
  return (id: string, name: string, value: number, unit: string, details?: QuotaDetails): Quota => Object.assign({
    id: `${prefix}.${id}`, name, serviceCode, value, unit, scope: QuotaScope.REGION, adjustable: false, source, date: DATE,
  }, details);
}

export function inRegions(regions: readonly string[], value: number): Record<string, number> {
  return Object.fromEntries(regions.map((region) => [region, value]));
}

/** `StartQueryExecution` as `start-query-execution`. */
export function kebabCase(api: string): string {
  return api.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
}
