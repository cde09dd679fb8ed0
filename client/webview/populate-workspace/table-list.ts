import { describeSubset } from '../../../server/src/protocol/subset-text';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import type { FormTable } from '../../../server/src/protocol/workspace-form';
import { element, type Child } from '../shared/dom';

const KINDS = { where: "the object's own", global: 'global', table: 'table filter' };

/** Each table with its effective filter, and its rows if a dry run has counted them. */
export function tableList(tables: FormTable[], counted: RunReport | null): HTMLElement {
  if (tables.length === 0) return element('div', { className: 'muted' }, 'Add a schema and choose its objects.');
  const reports = new Map(counted?.objects.map((report) => [report.name, report]));
  const hasMasks = tables.some(({ masks }) => masks.length > 0);
  const lines = tables.map((it) => {
    // An object that feeds several schemas is reported once for each.
    const report = reports.get(it.object) ?? reports.get(`${it.object} (${it.schema})`);
    const why = report?.subset ? describeSubset(report.subset).map((line) => element('div', {}, line)) : [];
    const masks = hasMasks ? [masksOf(it, report)] : [];
    return lineOf('td', [`${it.schema}.${it.table}`], [it.object], [...filterOf(it), ...why], ...masks, [
      rowsOf(report),
    ]);
  });
  const headings = lineOf('th', ['Table'], ['From'], ['Effective filter'], ...(hasMasks ? [['Masks']] : []), ['Rows']);
  return element('table', { ariaLabel: 'Tables' }, element('thead', {}, headings), element('tbody', {}, ...lines));
}

function lineOf(tag: 'td' | 'th', ...cells: Child[][]): HTMLElement {
  return element('tr', {}, ...cells.map((content) => element(tag, {}, ...content)));
}

const STARTS = { whole: 'Copied whole', none: 'Only related rows', filtered: undefined };

function filterOf({ filters, skipped, start, sample }: FormTable): Child[] {
  const note = (text: string): HTMLElement => element('div', { className: 'inherited' }, text);
  if (skipped !== undefined) return [note(`Skipped: ${skipped}`)];
  const conditions = filters.map(({ kind, text }, at) =>
    element(
      'div',
      {},
      at > 0 && 'and ',
      element('code', {}, text),
      element('span', { className: 'muted' }, ` ${KINDS[kind]}`),
    ),
  );
  const scope = start ? (sample ?? STARTS[start]) : filters.length === 0 ? 'None: copied whole' : undefined;
  return scope === undefined ? conditions : [...conditions, note(scope)];
}

/** With the first few masked values, once a dry run has read them. */
function masksOf({ masks, skipped }: FormTable, report: ObjectReport | undefined): Child[] {
  return (skipped === undefined ? masks : []).map(({ field, mask, through }) => {
    const values = report?.masked?.find((it) => it.field === field)?.values ?? [];
    return element(
      'div',
      {},
      element('code', {}, field),
      ` ${mask}${through === undefined ? '' : `, as ${through}`}`,
      values.length > 0 && element('div', { className: 'muted' }, values.map((value) => value ?? 'NULL').join(', ')),
    );
  });
}

function rowsOf(report: ObjectReport | undefined): string {
  return report?.error ?? (report?.status === 'succeeded' ? report.read.toLocaleString('en') : '');
}
