import assert from 'node:assert/strict';
import { parseAdditionalParameters, parseTableFilters } from '../../../server/src/catalog/schema/overrides';
import { withOverrides, workspaceTables } from '../../../server/src/catalog/workspaces/workspace-tables';
import { UsageFailure } from '../../../server/src/protocol/failure';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { analyse, entries, table } from '../../support/marked-catalog';

const shop = [
  ...['student', 'employee', 'course'].map((name) => table(`s.${name}`, 'id int, misdate date')),
  table('s.room', 'id int'),
];

const FILTERS = `globalFilter: misdate > $day, tableFilters: [{ filter: misdate = $day, tables: [student, s.EMPLOYEE] }, { filter: id = 1, tables: student }]`;

function plan(settings, overrides = {}, kind = 'postgres') {
  const text = `${entries('"*":')}workspaces: { qa: { schemas: { qa: { shop: "*" } }, ${settings} } }`;
  const { catalog, analysis } = analyse({ 'a.catalog.yaml': text }, { shop });
  analysis.kinds.set('shop', kind);
  const workspace = catalog.workspaces.get('qa');
  const found = workspaceTables(workspace, withOverrides(workspace.settings, overrides), analysis);
  const copied = found.tables.filter(({ skipped }) => !skipped);
  return {
    ...found,
    filters: Object.fromEntries(copied.map((it) => [it.table, it.filters.map((filter) => filter.text)])),
  };
}

describe('the tables of a workspace', () => {
  before(loadFilterParser);

  it('get their table filters, or else the global one where they have its fields', () => {
    const { filters, warnings, errors } = plan(FILTERS);
    assert.deepEqual(filters, {
      student: ['misdate = $day', 'id = 1'],
      employee: ['misdate = $day'],
      course: ['misdate > $day'],
      room: [],
    });
    assert.match(warnings.join('\n'), /^Copied without .*: shop\.s\.room\.$/);
    assert.deepEqual(errors, []);
  });

  it("are filtered in their source's dialect, or in PostgreSQL's when read from the target", () => {
    const overrides = { globalFilter: ['`id` = 1'] };
    assert.deepEqual(plan('readFrom: source', overrides, 'mysql').errors, []);
    assert.notDeepEqual(plan('readFrom: target', overrides, 'mysql').errors, []);
  });

  it('are narrowed by scope and by unfiltered', () => {
    assert.deepEqual(Object.keys(plan(`${FILTERS}, scope: selective`).filters), ['student', 'employee']);
    assert.deepEqual(Object.keys(plan(`${FILTERS}, unfiltered: skip`).filters), ['student', 'employee', 'course']);
  });

  it("take a run's filters in place of those of the same kind", () => {
    const tableFilters = parseTableFilters('[{"id":1,"filter":"ID =$CUSTID","tables":["ROOM"]}]');
    const { filters } = plan(FILTERS, { tableFilters });
    assert.deepEqual([filters.room, filters.student], [['ID =$CUSTID'], ['misdate > $day']]);
    assert.match(plan(FILTERS, { globalFilter: ['nope = 1'] }).errors[0], /no field `nope` in any table/);
    assert.notDeepEqual(plan(FILTERS, { globalFilter: ['true; drop table t'] }).errors, []);
  });
});

describe('the JSON overrides', () => {
  it('take keys with or without dollar signs, and keep the digits of a number', () => {
    const json = `{"fetch_size":10,"rejection_threshold":"UNLIMITED","write_mode":"APPEND","dynamic_parameters":[
      {"key":"$A","value":"1 true"},{"key":"$b$","value":9007199254740993},{"key":"c","value":[1,"x"]}]}`;
    assert.deepEqual(parseAdditionalParameters(json), {
      fetchSize: 10,
      rejectionThreshold: 'unlimited',
      writeMode: 'append',
      parameters: { A: '1 true', b: '9007199254740993', c: ['1', 'x'] },
    });
  });

  it('say what is wrong', () => {
    assert.throws(() => parseAdditionalParameters('{'), UsageFailure);
    assert.throws(() => parseAdditionalParameters('{"fetchsize":1}'), /Did you mean `fetch_size`/);
    assert.throws(() => parseAdditionalParameters('{"fetch_size":0}'), /`fetch_size` must be a whole number from 1/);
    assert.throws(() => parseTableFilters('[{"filter":"a = 1"}]'), /`tables` must be/);
  });
});
