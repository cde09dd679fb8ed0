import { join } from 'node:path';
import * as vscode from 'vscode';
import { chooseObject, ENABLED } from '../catalogs/choose-object';
import { prepareScope } from '../jobs/prepare-scope';
import { requireTrust } from '../engine/trust';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { counted } from '../common/wording';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';

export async function publish(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { folder, object } = await chooseObject(services.server, subject, ENABLED);
  const where = await answered(
    vscode.window.showInputBox({
      title: `Publish ${object}`,
      prompt: 'A SQL condition that the rows must meet, or nothing for all rows.',
      placeHolder: 'All rows',
      ignoreFocusOut: true,
    }),
  );
  const file = await answered(
    vscode.window.showSaveDialog({
      title: `Publish ${object} to`,
      saveLabel: 'Publish',
      defaultUri: vscode.Uri.file(join(folder, `${object.replace(/[^\p{L}\p{N}._-]+/gu, '_')}.csv`)),
      filters: { CSV: ['csv'], 'JSON Lines': ['jsonl'], Parquet: ['parquet'] },
    }),
  );
  const request = { object, to: file.fsPath.replaceAll('$', () => '$$'), where: where.trim() || undefined };
  const report = await services.jobs.run('Publishing', 'publish', request, await prepareScope(services, folder));
  const place = `Environment ${report.environment}, target ${report.target}.`;
  if (report.status !== 'succeeded') {
    const outcome = report.status === 'aborted' ? 'was cancelled' : report.status;
    return notify('warning', [`Publishing ${report.name} ${outcome}.`, ...report.warnings, place].join(' '));
  }
  const done = `Published ${counted(report.rows, 'row')} of ${report.name} to ${vscode.workspace.asRelativePath(file)}.`;
  notify(report.warnings.length > 0 ? 'warning' : 'information', [done, ...report.warnings, place].join(' '), {
    Open: () => vscode.commands.executeCommand('vscode.open', file),
  });
}
