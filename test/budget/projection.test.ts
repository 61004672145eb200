import * as fc from 'fast-check';
import { projectionOf } from '../../src/budget/projection';
import { References } from '../../src/template/references';
import { JsonObject } from '../../src/util/json';

const NOW = Date.UTC(2024, 2, 15, 12);
const UNKNOWN = new References().fresh({ label: 'Open' });

function project(columns: Record<string, JsonObject>, enabled: string | boolean = 'true') {
  const settings = Object.entries(columns).flatMap(([column, own]) => Object.entries(own).map(([key, value]) => [`projection.${column}.${key}`, value]));
  return projectionOf({ 'projection.enabled': enabled, ...Object.fromEntries(settings) }, NOW);
}

const date = (range: string, format: string, unit?: string, interval?: number) => ({ 'type': 'date', range, format, 'interval.unit': unit, interval });

test.each<[JsonObject, number]>([
  [{ type: 'enum', values: 'a,b, c' }, 3],
  [{ type: 'injected' }, 1],
  [{ type: 'INTEGER', range: ' 00 , 23 ', digits: 2 }, 24],
  [{ type: 'integer', range: '-10,10', interval: '3' }, 7],
  [date('2024-01-01,2024-12-31', 'yyyy-MM-dd'), 366],
  [date('2020/01,NOW', 'yyyy/MM'), 51],
  [date('2020,NOW', 'yyyy', 'YEARS'), 5],
  [date('0001-01-01,0002-01-01', 'uuuu-MM-dd'), 366],
  [date('2024031500,NOW', 'yyyyMMddHH', 'hours', 2), 7],
  [date('dt=24-3-1,NOW', "'dt='yy-M-d", 'WEEKS'), 3],
  [date('NOW-1YEAR, now + 1 day', 'yyyy-MM-dd', 'DAYS'), 368],
  [date('2024-03-15T11:59:00,NOW', "yyyy-MM-dd'T'HH:mm:ss", 'SECONDS'), 61],
])('%j has %d values', (settings, count) => {
  expect(project({ column: settings })).toMatchObject({ partitions: count, unread: [] });
});

test.each<JsonObject>([
  { type: UNKNOWN },
  { type: 'enum' },
  { type: 'enum', values: `a,${UNKNOWN}` },
  { type: 'integer', range: `1,${UNKNOWN}` },
  { type: 'integer', range: '1,2,3' },
  { type: 'integer', range: '9,1' },
  { type: 'integer', range: '9,1', interval: -1 },
  { type: 'integer', range: '1,9', interval: UNKNOWN },
  date(`${UNKNOWN},NOW`, 'yyyy'),
  date('Jan-2020,NOW', 'MMM-yyyy'),
  date('2020-31-01,NOW', 'yyyy-MM-dd'),
  date('2020-01-01,NOW', 'yyyy/MM/dd'),
  date('2020,NOW', 'yyyy', 'FORTNIGHTS'),
])('%j cannot be told', (settings) => {
  expect(project({ column: settings })?.unread).toEqual(['column']);
});

test('columns multiply, and one that cannot be told counts once', () => {
  const projection = project({ 'a.b': { type: 'integer', range: '1,1000' }, 'c': { type: 'enum', values: 'x,y' }, 'd': { type: 'integer' } });
  expect(projection).toEqual({ partitions: 2000, columns: new Map([['a.b', 1000], ['c', 2]]), unread: ['d'] });
});

test.each([[true, 2], ['TRUE', 2], [UNKNOWN, 2], ['false', undefined], ['', undefined]])('enabled = %j', (enabled, partitions) => {
  expect(project({ column: { type: 'enum', values: 'a,b' } }, enabled)?.partitions).toBe(partitions);
});

test('any settings give a whole number of values, or are unread', () => {
  const text = (...pieces: string[]) => fc.array(fc.constantFrom(...pieces, UNKNOWN), { maxLength: 6 }).map((chosen) => chosen.join(''));
  const bound = text('NOW', '-', '+', '1', '2020', '99999999999', '1e308', ' ', 'DAYS', 'YEAR', '/', '01');
  const settings = fc.record({
    'type': fc.constantFrom('date', 'integer', 'enum'),
    'range': fc.tuple(bound, bound).map(String),
    'format': text('yyyy', 'MM', 'dd', 'HH', 'S', '-', '/', "'", 'w'),
    'interval': fc.constantFrom('1', '0', '-1', '1e-320', '7', 'x'),
    'interval.unit': fc.constantFrom('DAYS', 'MONTHS', 'MILLIS', 'constructor'),
  }, { requiredKeys: ['type', 'range'] });
  fc.assert(fc.property(settings, (column) => {
    const { partitions, columns, unread } = project({ column: { ...column } })!;
    expect(Number.isInteger(partitions) && partitions >= 1).toBe(true);
    expect(columns.size + unread.length).toBe(1);
  }), { seed: 1, numRuns: 3000 });
});

test.each([' ', "'", '1', 'y', 'NOW-1', '.type'])('a million times %j is read to its end', (piece) => {
  const long = `${piece.repeat(1_000_000)}!`;
  expect(project({ [long]: { ...date(`${long},NOW`, long, long), interval: long } })?.unread).toHaveLength(1);
});
