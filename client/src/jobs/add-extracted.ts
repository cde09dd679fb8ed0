import * as vscode from 'vscode';
import { announceRun } from './announce-run';
import { ChangeHistory } from './change-history';
import { prepareScope } from './prepare-scope';
import type { Draft } from './review-changes';
import type { Services } from './services';

/** Writes a new entry, and extracts the source or replication that has it. If that fails, the entry is taken back. */
export async function addExtracted(
  services: Services,
  { folder, changes, secrets }: Draft,
  name: string,
): Promise<void> {
  const history = new ChangeHistory(services, folder);
  await history.apply(changes, secrets);
  try {
    const scope = await prepareScope(services, folder);
    const report = await services.jobs.run('Extracting metadata', 'extract', { sources: [name] }, scope);
    const hasFailed = report.status !== 'succeeded';
    if (hasFailed || report.objects.some(({ warnings }) => warnings.length > 0)) announceRun(services.output, report);
    if (hasFailed) throw new vscode.CancellationError();
  } catch (error) {
    await history.go('undo');
    throw error;
  }
  await services.server.request('tidemark/rereadMetadata', { folder });
}
