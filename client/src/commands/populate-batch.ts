import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { ask, nameQuestion } from '../common/ask';
import { prepareScope } from '../jobs/prepare-scope';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { announce } from './announce';
import {
  allowsForeignTables,
  askForParameters,
  confirmOverwrite,
  formOf,
  type WorkspaceId,
} from './populate-questions';
import { showFailure } from './register';
import { confirmBatch } from './run-batch';

export async function createBatch(services: Services, id: WorkspaceId): Promise<void> {
  const scope = await prepareScope(services, id.folder);
  const batch = await askForName(id);
  const step = await askForParameters(await formOf(services, id));
  const prompt = 'A cron expression such as 0 2 * * *, or one date-time. Leave it empty to set no schedule.';
  let schedule = '';
  for (;;) {
    schedule = await ask('Create Batch', { key: 'schedule', label: 'Schedule', prompt }, { schedule });
    try {
      const request = { batch, step, schedule: schedule || undefined, keepOptions: true };
      const { file } = await services.jobs.run('Creating the batch', 'createBatch', request, scope);
      return announceBatch(id, batch, file, schedule !== '');
    } catch (error) {
      // The engine alone knows what a schedule may be, and a slip in one should not cost the other answers.
      if (!(error instanceof Failure) || schedule === '') throw error;
      showFailure(services.output, error);
    }
  }
}

function announceBatch({ folder, workspace }: WorkspaceId, batch: string, file: string, isScheduled: boolean): void {
  const open = (command: string) => (): unknown => vscode.commands.executeCommand(command, { folder, batch });
  const caveat = isScheduled ? ' Its schedule fires while the controller is on.' : '';
  notify('information', `The batch ${batch} in ${file} now populates ${workspace}.${caveat}`, {
    'Run Batch': open('tidemark.runBatch'),
    'Reveal in File': open('tidemark.revealInFile'),
  });
}

export async function createAndExecuteBatch(services: Services, id: WorkspaceId): Promise<void> {
  const scope = await prepareScope(services, id.folder);
  const batch = await askForName(id);
  const form = await formOf(services, id);
  const step = await askForParameters(form);
  await confirmOverwrite(services, form, scope);
  const { batches } = await chooseCatalog(services.server, id.folder);
  const steps = batches.find(({ name }) => name === batch)?.steps ?? [];
  const own = { label: `populate ${id.workspace}` };
  const isNewStep = !steps.some(({ label }) => label === own.label);
  // A batch that exists can do more than the form shows.
  if (steps.length > 0) await confirmBatch(services, scope, batch, isNewStep ? [...steps, own] : steps);
  await services.jobs.run('Creating the batch', 'createBatch', { batch, step, keepOptions: true }, scope);
  const [report] = await Promise.all([
    services.jobs.run(`Running ${batch}`, 'batchRun', { name: batch }, scope),
    vscode.commands.executeCommand('tidemark.openMonitor', { folder: id.folder }),
  ]);
  await announce(services, id.folder, report);
  // A new step is the last, and has no options but the form's. The consent is for this once, so it is not saved.
  if (isNewStep && (await allowsForeignTables({ ...report, objects: report.objects.slice(-1) }))) {
    const request = { ...step, yes: true };
    await announce(
      services,
      id.folder,
      await services.jobs.run(`Populating ${id.workspace}`, 'populate', request, scope),
    );
  }
}

function askForName({ workspace }: WorkspaceId): Promise<string> {
  const prompt = 'A batch that exists keeps its steps. If none populates this workspace, one is added.';
  return ask('Create Batch', nameQuestion(prompt, [], `populate_${workspace}`));
}
