import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { objectStatus, runOrigin } from '../engine/report-text';
import { readerOf, showTable } from './table';

const HEADINGS = ['Name', 'To Insert', 'To Update', 'To Delete', 'To Reject', 'Notes'];

/** What each table would gain and lose. The first changed rows and the SQL are a button away. */
export function showDryRun(folder: string, report: RunReport): void {
  const { objects } = report;
  const origin = runOrigin(report);
  const changes = objects.flatMap(({ name, preview = [] }) => preview.map(({ change, row }) => [name, change, row]));
  const content = objects.flatMap(sqlOf).join('\n\n');
  const showRows = (): void =>
    showTable(
      `Dry Run Rows: ${basename(folder)}`,
      ['dry run rows', folder],
      readerOf(`The first rows of each change. ${origin}`, ['Name', 'Change', 'Row'], changes),
    );
  const showSql = async (): Promise<unknown> =>
    vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'sql', content }));
  showTable(`Dry Run: ${basename(folder)}`, ['dry run', folder], readerOf(origin, HEADINGS, objects.map(rowOf)), {
    actions: { ...(changes.length > 0 && { 'Show Rows': showRows }), ...(content !== '' && { 'Show SQL': showSql }) },
  });
}

function rowOf(object: ObjectReport): string[] {
  const { name, status, inserted, updated, deleted, rejected, error, warnings } = object;
  const isKnown = status === 'succeeded';
  const counts = [inserted, updated, deleted, rejected].map((count) => (isKnown ? count.toLocaleString('en') : ''));
  const outcome = error === null ? (isKnown ? [] : [`${objectStatus(object)}.`]) : [`Would fail: ${error}`];
  return [name, ...counts, [...outcome, ...warnings].join(' ')];
}

function sqlOf({ name, statements = [] }: ObjectReport): string[] {
  if (statements.length === 0) return [];
  return [[`-- ${name.replace(/[\r\n]/g, ' ')}`, ...statements.map((sql) => sql.replace(/;?\s*$/, ';'))].join('\n')];
}
