import { Quotas } from '../../src';
import { apiOf, burstQuotaId, CATALOGUE, rateQuotaId } from '../../src/quotas/catalogue';
import { Limits } from '../../src/quotas/limits';
import { validateOverride, validateShare } from '../../src/quotas/overrides';
import { accountQuotaRegion } from '../../src/quotas/storage';

const DML = 'athena.active-dml-queries';

describe('the catalogue', () => {
  test('has each id and each code once, with a source and a date', () => {
    const codes = CATALOGUE.flatMap(({ code }) => code ?? []);
    expect(new Set(CATALOGUE.map(({ id }) => id)).size).toBe(CATALOGUE.length);
    expect(new Set(codes).size).toBe(codes.length);
    expect(codes.filter((code) => !/^L-[0-9A-F]{8}$/.test(code))).toEqual([]);
    expect(CATALOGUE.filter(({ source, date }) => !source.startsWith('https://docs.aws.amazon.com/') || Number.isNaN(Date.parse(date)))).toEqual([]);
  });

  test.each([
    [DML, 'us-east-1', 200], [DML, 'eu-west-1', 150], [DML, 'eu-west-2', 100], [DML, 'sa-east-1', 20], [DML, 'constructor', 20],
    ['athena.start-query-execution-burst', 'us-east-2', 500], ['athena.start-query-execution-burst', 'ap-south-1', 400],
    ['athena.get-query-execution-burst', 'sa-east-1', 200], ['athena.get-query-execution-burst', 'me-south-1', 100],
    ['sfn.state-transition-rate', 'us-west-2', 5000], ['sfn.state-transition-rate', 'us-east-2', 800],
    ['sfn.describe-execution-rate', 'us-east-1', 15], ['sfn.redrive-execution-rate', 'us-east-1', 150],
    ['sfn.state-machines', 'eu-west-1', 100_000], ['s3.buckets', 'eu-west-1', 10_000],
    ['fargate.task-launch-burst', 'sa-east-1', 100], ['fargate.task-launch-burst', 'af-south-1', 25], ['fargate.task-launch-rate', 'af-south-1', 5],
    ['lambda.concurrent-executions', 'eu-west-1', 1000], ['glue.job-concurrent-runs', 'eu-west-1', 1],
  ])('%s in %s is %d', (id, region, value) => {
    expect(Quotas.defaultIn(id, region)).toBe(value);
  });

  test('pairs every rate with a burst and an API', () => {
    for (const { id } of CATALOGUE.filter((quota) => quota.id.endsWith('-rate'))) {
      expect(Quotas.byId(burstQuotaId(id)).unit).toBe('calls');
      expect(rateQuotaId(id.split('.')[0], apiOf(id))).toBe(id);
    }
  });

  test('has a code for every quota that Service Quotas raises', () => {
    expect(CATALOGUE.filter(({ adjustable, code }) => adjustable && !code).map(({ id }) => id))
      .toEqual(['sfn.http-task-rate', 'sfn.http-task-burst', 'fargate.run-task-rate', 'fargate.run-task-burst']);
  });

  test('cannot be changed through what it hands out', () => {
    Quotas.byId(DML).regions!['us-east-1'] = 1;
    expect(Quotas.all().find(({ id }) => id === DML)?.regions?.['us-east-1']).toBe(200);
  });

  test('suggests the nearest id', () => {
    expect(() => Quotas.byId('athena.workgrups')).toThrow("Did you mean 'athena.workgroups'?");
  });
});

describe('limits in force', () => {
  test('an unknown Region spans the lowest and the highest default', () => {
    expect(new Limits({}).get(DML)).toMatchObject({ low: 20, high: 200, origin: 'default' });
  });

  test('the most specific override wins, whatever the order', () => {
    const quotas = [
      { id: DML, value: 4, account: '123456789012', region: 'eu-west-1' },
      { id: DML, value: 3, account: '123456789012' },
      { id: DML, value: 2, region: 'eu-west-1' },
      { id: DML, value: 1 },
    ];
    const valueIn = (account: string, region: string) => new Limits({ quotas }, account, region).get(DML).high;
    expect([
      valueIn('123456789012', 'eu-west-1'), valueIn('123456789012', 'us-east-1'), valueIn('210987654321', 'eu-west-1'), valueIn('210987654321', 'us-east-1'),
    ]).toEqual([4, 3, 2, 1]);
  });

  test('a stack with no Region may be deployed where the quota was raised', () => {
    expect(new Limits({ quotas: [{ id: DML, value: 900, region: 'eu-west-1' }] }).get(DML)).toMatchObject({ low: 20, high: 900 });
  });

  test('a reserved share leaves whole queries and fractions of a rate', () => {
    const limits = new Limits({ reservedShares: [{ id: DML, share: 0.33 }, { id: 'sfn.list-executions-rate', share: 0.25 }] }, undefined, 'sa-east-1');
    expect(limits.get(DML).high).toBe(13);
    expect(limits.get('sfn.list-executions-rate').high).toBe(1.5);
  });

  test("Athena's burst grows with a raised rate, and that of Step Functions does not", () => {
    const quotas = [{ id: 'athena.start-query-execution-rate', value: 40 }, { id: 'sfn.start-execution-rate', value: 300 }];
    const limits = new Limits({ quotas }, undefined, 'sa-east-1');
    expect(limits.bucket(quotas[0].id)).toEqual({ refill: 40, size: 160 });
    expect(limits.bucket(quotas[1].id)).toEqual({ refill: 300, size: 800 });
  });
});

describe('overrides', () => {
  test.each([
    ['athena.workgroups', 1000, 1001, /fixed at 1,000/],
    ['sfn.state-machines', 150_000, 150_001, /150,000 state machines at most/],
    ['athena.dml-query-timeout', 14_400, 14_401, /at most/],
    ['sfn.history-retention', 2_592_000, 2_591_999, /at least/],
    [DML, 1, 0, /above 0/],
    [DML, 1, NaN, /above 0/],
  ])('%s takes %d and refuses %d', (id, taken, refused, message) => {
    expect(() => validateOverride({ id, value: taken })).not.toThrow();
    expect(() => validateOverride({ id, value: refused })).toThrow(message);
  });

  test('name a real account, Region and share', () => {
    expect(() => validateOverride({ id: DML, value: 1, account: '1234' })).toThrow('12 digits');
    expect(() => validateOverride({ id: DML, value: 1, region: 'Ireland' })).toThrow('such as eu-west-1');
    expect(() => validateShare({ id: DML, share: 25 })).toThrow('below 1');
  });
});

test.each([
  ['eu-west-1', 'us-east-1'], ['us-gov-east-1', 'us-gov-west-1'], ['cn-north-1', 'cn-north-1'], ['eusc-de-east-1', 'eusc-de-east-1'],
])('the bucket quota of %s is managed from %s', (region, expected) => {
  expect(accountQuotaRegion(region)).toBe(expected);
});
