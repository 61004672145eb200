export * from './alarms';
export { QuotaChecks, type QuotaChecksProps } from './cdk/quota-checks';
export { QuotaGuard, type QuotaGuardOptions } from './cdk/quota-guard';
export { type Workload, Workloads } from './cdk/workload';
export * from './constructs';
export type { QuotaOverride, QuotaSelector, ReservedShare } from './quotas/overrides';
export { type Quota, QuotaScope } from './quotas/quota';
export { Quotas } from './quotas/quotas';
