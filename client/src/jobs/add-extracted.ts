import * as vscode from 'vscode';
import type { CatalogChange } from '../../../server/src/protocol/edits';
import { announceRun } from './announce-run';
import { ChangeHistory } from './change-history';
import { prepareScope } from './prepare-scope';
import type { Services } from './services';

/** Writes the entry of a source or a replication and records its metadata. If that fails, the entry is taken back. */
export async function addExtracted(
  services: Services,
  folder: string,
  name: string,
  changes: CatalogChange[],
): Promise<void> {
  const history = new ChangeHistory(services, folder);
  await history.apply(changes);
  try {
    const scope = await prepareScope(services, folder);
    const report = await services.jobs.run('Extracting metadata', 'extract', { sources: [name] }, scope);
    if (report.status !== 'succeeded') {
      announceRun(services.output, report);
      throw new vscode.CancellationError();
    }
  } catch (error) {
    await history.go('undo');
    throw error;
  }
  await services.server.request('tidemark/rereadMetadata', { folder });
}
