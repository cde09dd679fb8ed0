import type { JobScope } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import type { Services } from './services';

/** Where a job will run, as far as the files tell. */
export async function originOf(
  { server }: Services,
  { folder, environment = DEFAULT_ENVIRONMENT }: JobScope,
): Promise<string> {
  const { target = 'built-in' } = await chooseCatalog(server, folder);
  return `Environment ${environment}, target ${target}`;
}
