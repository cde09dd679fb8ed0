import * as vscode from 'vscode';
import type { JobRequests, WatermarkReport } from '../../../server/src/protocol/jobs';
import { chooseObject, type ObjectFilter } from '../catalogs/choose-object';
import { prepareScope } from '../jobs/prepare-scope';
import { requireTrust } from '../engine/trust';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { counted } from '../common/wording';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';

type Change = Omit<JobRequests['watermark'], 'object'>;

const WATERMARKED: ObjectFilter = {
  accepts: ({ enabled, watermark }) => enabled && watermark !== undefined,
  whenNone: 'No enabled object has a watermark. Set "watermark" on one in the catalog.',
};

export async function showWatermark(services: Services, subject: Subject): Promise<void> {
  const run = await watermarkJob(services, subject);
  announce(await run({}));
}

export async function setWatermark(services: Services, subject: Subject): Promise<void> {
  const run = await watermarkJob(services, subject);
  const current = await run({});
  const set = await answered(
    vscode.window.showInputBox({
      title: `Set Watermark of ${current.name} (environment ${current.environment}, target ${current.target})`,
      prompt: 'The next incremental load reads from this value.',
      value: current.watermark ?? '',
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() === '' ? 'Give a timestamp, a date or an integer.' : undefined),
    }),
  );
  const { watermark, passedOver } = await run({ set: set.trim(), dryRun: true });
  if (passedOver !== undefined) {
    const question = `Pass over ${counted(passedOver, 'row')} of ${current.name}?`;
    const detail = `Incremental loads will not read rows before ${current.field} ${watermark}. ${whereOf(current)}`;
    await answered(vscode.window.showWarningMessage(question, { modal: true, detail }, 'Pass Over'));
  }
  announce(await run({ set: set.trim(), yes: passedOver !== undefined }));
}

export async function resetWatermark(services: Services, subject: Subject): Promise<void> {
  const run = await watermarkJob(services, subject);
  const current = await run({});
  const detail = `Its next load reads everything. ${whereOf(current)}`;
  await answered(
    vscode.window.showWarningMessage(`Reset the watermark of ${current.name}?`, { modal: true, detail }, 'Reset'),
  );
  announce(await run({ reset: true }));
}

async function watermarkJob(
  services: Services,
  subject: Subject,
): Promise<(change: Change) => Promise<WatermarkReport>> {
  requireTrust();
  const { folder, object } = await chooseObject(services.server, subject, WATERMARKED);
  const scope = await prepareScope(services, folder);
  return (change) => services.jobs.run('Watermark', 'watermark', { object, ...change }, scope);
}

function announce(report: WatermarkReport): void {
  const reads = report.watermark === null ? 'everything' : `from ${report.field} ${report.watermark}`;
  notify('information', `The next load of ${report.name} reads ${reads}. ${whereOf(report)}`);
}

function whereOf({ environment, target }: WatermarkReport): string {
  return `Environment ${environment}, target ${target}.`;
}
