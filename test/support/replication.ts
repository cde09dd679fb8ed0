import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import type { ObjectReport } from '../../server/src/protocol/runs';
import { jsonOf } from './cli';
import type { Row } from './postgres';
import { createProject, onlyObject, type Project, type Settings } from './project';

/** A project whose target has the staging schema `sap`, with `sql` run in it. */
export async function createStaging(sql: string): Promise<Project> {
  const project = await createProject();
  await project.target.query(`create schema sap; ${sql}`);
  return project;
}

/** A staging table with the fields that `replicate` assumes, and the value `v`. */
export function stagingTable(name: string, clauses = ''): string {
  return `create table sap.${name} (id integer, ts integer, op text, v text) ${clauses};`;
}

/** Writes a catalog with the replication `sap`. Its tables are keyed by `id` unless they say otherwise. */
export function replicate(project: Project, tables: Record<string, Settings>, settings: Settings = {}): void {
  const keyed = Object.entries(tables).map(([name, table]) => [name, { candidateKey: ['id'], ...table }] as const);
  const sap = { timestampField: 'ts', changeField: 'op', ...settings, tables: Object.fromEntries(keyed) };
  const catalog = { connections: { lake: '${LAKE_URL}' }, target: 'lake', replications: { sap } };
  project.write('main.catalog.yaml', stringify(catalog, { aliasDuplicateObjects: false }));
}

/** Runs a merge of one table that must fail, and gives its report. */
export async function failedMerge(project: Project, ...args: string[]): Promise<ObjectReport & { error: string }> {
  const result = await project.run('merge', ...args, '--json');
  assert.equal(result.code, 1, result.stdout + result.stderr);
  const report = onlyObject(jsonOf(result));
  return { ...report, error: report.error ?? '' };
}

export function rowsOf(project: Project, relation: string, columns = 'id, v'): Promise<Row[]> {
  return project.target.query(`select ${columns} from sap.${relation} order by ${columns}`);
}

export async function waiting(project: Project, table: string): Promise<number> {
  return Number(await project.target.value(`select count(*) from sap.${table}_stream`));
}

export async function callTask(project: Project, table: string): Promise<void> {
  await project.target.query(`call sap.${table}_task()`);
}
