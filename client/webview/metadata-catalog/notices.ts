import type { CatalogGrid } from '../../../server/src/protocol/grid';
import { button, notice } from '../shared/dom';
import { page } from './actions';

/** Why rows are missing or out of date, each with its remedy. */
export function noticesFor({ rows, broken, withoutMetadata }: CatalogGrid): HTMLElement[] {
  if (broken) {
    const text = `The grid waits until ${broken.file} can be read. Line ${broken.line}: ${broken.message}`;
    return [
      notice(
        'error',
        text,
        button('Open File', () => page.call('openFile', broken)),
      ),
    ];
  }
  if (rows.length === 0 && withoutMetadata.length === 0) {
    return [notice('info', 'This catalog has no objects yet. Run "Tidemark: Add Source" to choose what to load.')];
  }
  return withoutMetadata.map(({ source, problem }) =>
    notice(
      problem ? 'error' : 'info',
      problem ?? `The objects of ${source} are listed here once its metadata is extracted.`,
      button('Extract Metadata', () => page.call('extract', { source })),
    ),
  );
}
