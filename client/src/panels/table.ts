import type * as vscode from 'vscode';
import type { DataPage, PageRange } from '../../../server/src/protocol/webviews';
import type { Actions } from '../common/notify';
import { showPanel, type Panel } from './panel';

/** `closed` aborts when the panel does. */
export type PageReader = (range: PageRange, closed: AbortSignal) => Promise<DataPage>;

interface TableOptions {
  actions?: Actions;
  /** Subscribes a new panel to what puts its rows out of date. */
  follow?: (panel: Panel<'data'>) => vscode.Disposable[];
}

const tables = new Map<string, { read: PageReader; actions: Actions; panel?: Panel<'data'> }>();

/** Shows rows a page at a time. A panel that is open for the same `subject` reads from `read` from now on. */
export function showTable(
  title: string,
  subject: string[],
  read: PageReader,
  { actions = {}, follow }: TableOptions = {},
): void {
  const key = JSON.stringify(subject);
  const table = Object.assign(tables.get(key) ?? { read, actions }, { read, actions });
  tables.set(key, table);
  showPanel({ name: 'data', subject, title }, (panel) => {
    Object.assign(table, { panel });
    panel.own({ dispose: () => tables.delete(key) }, ...(follow?.(panel) ?? []));
    return {
      page: async (range) => ({ ...(await table.read(range, panel.closed)), actions: Object.keys(table.actions) }),
      act: async (label) => void (await table.actions[label]?.()),
    };
  });
}

/** Gives a table other rows if it is open, without bringing it to the front. */
export function updateTable(subject: string[], read: PageReader): void {
  const table = tables.get(JSON.stringify(subject));
  if (!table) return;
  table.read = read;
  table.panel?.tell('changed');
}

/** Reads from rows that are already at hand. */
export function readerOf(origin: string, headings: string[], rows: DataPage['rows']): PageReader {
  const columns = headings.map((name) => ({ name }));
  return ({ offset, limit }) => {
    const end = offset + limit;
    return Promise.resolve({
      origin,
      columns,
      rows: rows.slice(offset, end),
      more: end < rows.length,
      total: rows.length,
      isFinal: true,
    });
  };
}
