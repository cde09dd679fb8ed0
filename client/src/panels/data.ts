import type { DataSide } from '../../../server/src/protocol/webviews';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../services';
import { showTable } from './table';

const TITLES: Record<DataSide, string> = { source: 'Source Data', target: 'Loaded Data' };

export function showData(services: Services, folder: string, object: string, from: DataSide): void {
  const title = `${TITLES[from]}: ${object}`;
  showTable(title, [from, folder, object], async ({ offset, limit }, signal) => {
    const scope = await prepareScope(services, folder);
    const request = { object, from, offset, limit };
    const page = await services.jobs.run(title, 'rows', request, scope, { quiet: true, signal });
    const place = from === 'source' ? 'in the source' : `in the target ${page.target}`;
    const { columns, rows, more, environment } = page;
    return { columns, rows, more, origin: `${object} ${place}, environment ${environment}` };
  });
}
