import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { JobScope } from '../../../server/src/protocol/jobs';
import type { Environments } from './environments';
import type { Secrets } from './secrets';

/** Asks nothing and saves nothing, as a job that the user did not start must not. */
export async function scopeOf(
  { environments, secrets }: { environments: Environments; secrets: Secrets },
  catalog: Pick<CatalogSummary, 'folder' | 'variables'>,
): Promise<JobScope> {
  const owner = { folder: catalog.folder, environment: environments.chosen(catalog.folder) };
  return { ...owner, secrets: await secrets.values(owner, catalog.variables) };
}
