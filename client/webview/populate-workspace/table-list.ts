import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import type { FormTable } from '../../../server/src/protocol/workspace-form';
import { element, type Child } from '../shared/dom';

const KINDS = { where: "the object's own", global: 'global', table: 'table filter' };

/** Each table with its effective filter, and its rows if a dry run has counted them. */
export function tableList(tables: FormTable[], counted: RunReport | null): HTMLElement {
  if (tables.length === 0) return element('div', { className: 'muted' }, 'Add a schema and choose its objects.');
  const reports = new Map(counted?.objects.map((report) => [report.name, report]));
  const lines = tables.map((it) => {
    // An object that feeds several schemas is reported once for each.
    const report = reports.get(it.object) ?? reports.get(`${it.object} (${it.schema})`);
    return lineOf('td', [`${it.schema}.${it.table}`], [it.object], filterOf(it), [rowsOf(report)]);
  });
  const headings = lineOf('th', ['Table'], ['From'], ['Effective filter'], ['Rows']);
  return element('table', { ariaLabel: 'Tables' }, element('thead', {}, headings), element('tbody', {}, ...lines));
}

function lineOf(tag: 'td' | 'th', ...cells: Child[][]): HTMLElement {
  return element('tr', {}, ...cells.map((content) => element(tag, {}, ...content)));
}

function filterOf({ filters, skipped }: FormTable): Child[] {
  if (skipped !== undefined) return [element('span', { className: 'inherited' }, `Skipped: ${skipped}`)];
  if (filters.length === 0) return [element('span', { className: 'inherited' }, 'None: copied whole')];
  return filters.map(({ kind, text }, at) =>
    element(
      'div',
      {},
      at > 0 && 'and ',
      element('code', {}, text),
      element('span', { className: 'muted' }, ` ${KINDS[kind]}`),
    ),
  );
}

function rowsOf(report: ObjectReport | undefined): string {
  return report?.error ?? (report?.status === 'succeeded' ? report.read.toLocaleString('en') : '');
}
