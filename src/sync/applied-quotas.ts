import { collect, sortedRecord } from './lists';
import { PARTS } from './parts';
import { paginateListServiceQuotas, ServiceQuotasClient } from './sdk.js';
import { Session } from './session';
import { CATALOGUE } from '../quotas/catalogue';
import { Quota, QuotaScope } from '../quotas/quota';
import { accountQuotaRegion } from '../quotas/storage';
import { groupBy } from '../util/collections';

type Values = Record<string, number>;

const spansAccount = (quota: Quota) => quota.scope === QuotaScope.ACCOUNT;

export function readAccountQuotas(session: Session): Promise<Values | null> {
  return session.read(PARTS.accountQuotas, () => appliedValues(session, accountQuotaRegion(session.options.region), CATALOGUE.filter(spansAccount)));
}

export function readRegionQuotas(session: Session): Promise<Values | null> {
  return session.read(PARTS.quotas, () => appliedValues(session, session.options.region, CATALOGUE.filter((quota) => !spansAccount(quota))));
}

async function appliedValues(session: Session, region: string, quotas: Quota[]): Promise<Values> {
  const config = { client: new ServiceQuotasClient(session.clientConfig(region)), pageSize: 100 };
  const values = new Map<string, number>();
  for (const [ServiceCode, wanted] of groupBy(quotas, (quota) => quota.code && quota.serviceCode)) {
    const listed = await collect(paginateListServiceQuotas(config, { ServiceCode }, session.callOptions), (page) => page.Quotas).catch((error) => {
      // Service Quotas does not cover every service in every Region. There, nothing can have been applied.
      if (error.name === 'NoSuchResourceException') return [];
      throw error;
    });
    const applied = new Map(listed.filter((quota) => !quota.ErrorReason?.ErrorCode).map((quota) => [quota.QuotaCode, quota.Value]));
    for (const { id, code, serviceQuotasFactor = 1 } of wanted) {
      const value = applied.get(code);
      if (value !== undefined && value >= 0) values.set(id, value * serviceQuotasFactor);
    }
  }
  return sortedRecord(values);
}
