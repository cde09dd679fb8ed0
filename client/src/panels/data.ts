import type { DataSide } from '../../../server/src/protocol/webviews';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { showTable, type PageReader } from './table';

const TITLES: Record<DataSide, string> = { source: 'Source Data', target: 'Loaded Data', sample: 'Sample' };

export function showData(services: Services, folder: string, object: string, from: DataSide): void {
  const title = `${TITLES[from]}: ${object}`;
  const { activity } = services;
  const read: PageReader = async ({ offset, limit, unasked }, signal) => {
    const scope = await prepareScope(services, folder, { unasked });
    const request = { object, offset, limit };
    const options = { quiet: true, signal };
    const page = await (from === 'sample'
      ? services.jobs.run(title, 'sample', request, scope, options)
      : services.jobs.run(title, 'rows', { ...request, from }, scope, options));
    const place = from === 'source' ? 'in the source' : `in the target ${page.target}`;
    const what = from === 'sample' ? `The sample of ${object}` : object;
    const { columns, rows, more, environment } = page;
    return { columns, rows, more, origin: `${what} ${place}, environment ${environment}` };
  };
  showTable(title, [from, folder, object], read, {
    // No run changes a source.
    follow: (panel) => [
      from === 'source'
        ? activity.onDidReconfigure((changed) => changed === folder && panel.tell('outdated'))
        : activity.follow(panel, folder, () => panel.tell('outdated')),
    ],
  });
}
