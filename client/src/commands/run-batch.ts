import * as vscode from 'vscode';
import type { BatchSummary, CatalogSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import type { JobScope } from '../../../server/src/protocol/jobs';
import type { RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { originOf } from '../jobs/origin';
import { prepareScope } from '../jobs/prepare-scope';
import { showMonitor } from '../panels/monitor';
import type { Services } from '../jobs/services';
import { counted, listed, withoutIcons } from '../common/wording';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';
import { announce } from './announce';

export async function runBatch(services: Services, subject: Subject): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const { folder } = scope;
  const catalog = await chooseCatalog(services.server, folder);
  const { name, steps } = await chooseBatch(catalog, subject.batch);
  await confirmBatch(services, scope, name, steps);
  const report = await services.jobs.run(`Batch ${name}`, 'batchRun', { name }, scope);
  return announce(services, folder, report, { more: { 'Open Monitor': () => showMonitor(services, folder) } });
}

export async function confirmBatch(
  services: Services,
  scope: JobScope,
  name: string,
  steps: { label: string }[],
): Promise<void> {
  const lines = steps.map(({ label }, at) => `${at + 1}. ${label}`);
  const detail = [...listed(lines, 'step'), '', `${await originOf(services, scope)}.`].join('\n');
  await answered(vscode.window.showWarningMessage(`Run the batch ${name}?`, { modal: true, detail }, 'Run Batch'));
}

async function chooseBatch({ batches }: CatalogSummary, name: string | undefined): Promise<BatchSummary> {
  if (name !== undefined) {
    const found = batches.find((batch) => batch.name === name);
    if (!found) throw new Failure(`The catalog no longer has the batch "${name}".`);
    return found;
  }
  if (batches.length === 0) throw new Failure('This catalog has no batch. Add one under "batches" in a catalog file.');
  const items = batches.map((batch) => ({
    label: withoutIcons(batch.name),
    description: counted(batch.steps.length, 'step'),
    batch,
  }));
  const only = items.length === 1 ? items[0] : undefined;
  return (only ?? (await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose a batch' })))).batch;
}
