import { expect, test } from 'vitest';
import { Sqlite } from '../../../src/sandbox/sqlite';
import { LIBRARY, SHOP } from '../../support/sql';

const sqlite = await Sqlite.start();
const options = { instructions: 5_000_000, now: Date.UTC(2024, 1, 29, 23, 30) };
const rowsOf = (sql, { bytes } = SHOP) => sqlite.query(bytes, sql, options).rows;
const COUNTING = 'WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)';

test('every kind of value comes back exactly', () => {
  expect(rowsOf("SELECT NULL, 7, 0.1, 'Zoë' || char(0) || 'x', x'00ff', 9007199254740993, '', x''")).toEqual([
    [null, 7, 0.1, 'Zoë\0x', Uint8Array.of(0, 255), 9007199254740993n, '', new Uint8Array()],
  ]);
});

test.for([
  ['SELECT price FROM product WHERE name = "mug"', [[6]]],
  ['SELECT 1; ; -- the end', [[1]]],
  ["SELECT sum(value) FROM json_each('[1, 2]')", [[3]]],
  [`${COUNTING} SELECT x FROM n LIMIT 2`, [[1], [2]]],
  ["SELECT datetime('now'), datetime('now', 'localtime')", [['2024-02-29 23:30:00', '2024-02-29 23:30:00']]],
])('it runs %s', ([sql, rows]) => expect(rowsOf(sql)).toEqual(rows));

test('a file in write-ahead mode is read, with its views and its full-text index', () => {
  expect(rowsOf('SELECT * FROM recent', LIBRARY)).toEqual([['The Ninth Mill']]);
  expect(rowsOf("SELECT count(*) FROM blurb WHERE blurb MATCH 'river'", LIBRARY)).toEqual([[1]]);
});

test.for([
  ['DELETE FROM customer', 'read-only'],
  ['WITH c AS (SELECT 1) UPDATE product SET price = 0', 'read-only'],
  ['DROP TABLE product', 'read-only'],
  ['CREATE TEMP TABLE t (x)', 'read-only'],
  ["ATTACH ':memory:' AS other", 'read-only'],
  ["VACUUM INTO 'copy.sqlite'", 'read-only'],
  ['BEGIN', 'read-only'],
  ['PRAGMA writable_schema = ON', 'read-only'],
  ['PRAGMA data_version', 'read-only'],
  ["SELECT * FROM pragma_table_info('product')", 'read-only'],
  ["UPDATE sqlite_master SET name = 'x'", 'may not be modified'],
  ['SELECT 1; DELETE FROM customer', 'one statement at a time'],
  ['SELECT 1\0; DELETE FROM customer', 'NUL'],
  [' -- nothing', 'empty'],
  ['SELECT colour FROM product', 'no such column: colour'],
  [`${COUNTING} SELECT count(*) FROM n`, 'instruction budget'],
  // All of its work is inside one function, where a progress handler is never asked.
  ["SELECT instr(printf('%.*c', 400000, 'a'), printf('%.*c', 200000, 'a') || 'b')", 'instruction budget'],
  ['SELECT randomblob(900000000)', 'memory budget'],
  ['SELECT zeroblob(20000000)', 'result budget'],
  [`SELECT 1${' + 1'.repeat(990)}`, 'stack budget'],
])('case %# is refused, changes nothing, and the next query works', ([sql, reason]) => {
  const before = SHOP.bytes.slice();
  expect(() => rowsOf(sql)).toThrow(
    expect.objectContaining({ name: 'QueryError', message: expect.stringContaining(reason) }),
  );
  expect(SHOP.bytes).toEqual(before);
  expect(rowsOf('SELECT count(*) FROM customer')).toEqual([[4]]);
});

test('a result may have 100,000 rows and no more', () => {
  const run = (rows) =>
    sqlite.query(SHOP.bytes, `${COUNTING} SELECT x FROM n LIMIT ${rows}`, { ...options, instructions: 1e8 });
  expect(run(100_000).rows).toHaveLength(100_000);
  expect(() => run(100_001)).toThrow('row budget');
});

test('neither chance nor the point where a budget ends depends on earlier queries', async () => {
  const sql = 'SELECT random(), count(*) FROM customer, product, "order"';
  function leastBudget(on) {
    let [low, high] = [0, 1e6];
    while (high - low > 1) {
      const instructions = Math.floor((low + high) / 2);
      try {
        on.query(SHOP.bytes, sql, { ...options, instructions });
        high = instructions;
      } catch {
        low = instructions;
      }
    }
    return high;
  }
  const fresh = await Sqlite.start();
  expect(fresh.query(SHOP.bytes, sql, options).rows).toEqual(rowsOf(sql));
  expect(leastBudget(fresh)).toBe(leastBudget(sqlite));
  expect(leastBudget(fresh)).toBeLessThan(1e6);
});
