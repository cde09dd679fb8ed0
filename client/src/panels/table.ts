import type { DataPage, PageRange } from '../../../server/src/protocol/webviews';
import { showPanel } from './panel';

/** `closed` aborts when the panel does. */
export type PageReader = (range: PageRange, closed: AbortSignal) => Promise<DataPage>;

const readers = new Map<string, PageReader>();

/** Shows rows a page at a time. A panel that is open for the same `subject` reads from `read` from now on. */
export function showTable(title: string, subject: string[], read: PageReader): void {
  const key = JSON.stringify(subject);
  readers.set(key, read);
  showPanel({ name: 'data', subject, title }, (panel) => {
    panel.own({ dispose: () => readers.delete(key) });
    return { page: (range) => (readers.get(key) ?? read)(range, panel.closed) };
  });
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
