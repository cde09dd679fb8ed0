import { join } from 'node:path';
import * as vscode from 'vscode';
import { AWS_KEY_VARIABLES } from '../../../server/src/protocol/aws-keys';
import { chooseObject, ENABLED } from '../catalogs/choose-object';
import { prepareScope } from '../jobs/prepare-scope';
import { requireTrust } from '../engine/trust';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { counted } from '../common/wording';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';

interface Format {
  name: string;
  ending: string;
}

const FORMATS: Format[] = [
  { name: 'CSV', ending: 'csv' },
  { name: 'JSON Lines', ending: 'jsonl' },
  { name: 'Parquet', ending: 'parquet' },
];

const PLACES: (vscode.QuickPickItem & { format?: Format })[] = [
  ...FORMATS.map((format) => ({ label: `${format.name} file`, format })),
  { label: 'S3 object', description: 'in any of these formats' },
];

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
  const name = object.replace(/[^\p{L}\p{N}._-]+/gu, '_');
  const { format } = await answered(
    vscode.window.showQuickPick(PLACES, { title: `Publish ${object} as`, ignoreFocusOut: true }),
  );
  const file = format && (await askForFile(object, join(folder, name), format));
  const to = file ? file.fsPath.replaceAll('$', () => '$$') : await askForAddress(object, name);
  const scope = await prepareScope(services, folder);
  // No catalog needs to name the bucket, or the variables of its address.
  const names = file ? [] : [...AWS_KEY_VARIABLES, ...(to.match(/(?<=\$\{)\w+/g) ?? [])];
  const secrets = { ...scope.secrets, ...(await services.secrets.values(scope, names)) };
  const request = { object, to, where: where.trim() || undefined };
  const report = await services.jobs.run('Publishing', 'publish', request, { ...scope, secrets });
  const place = `Environment ${report.environment}, target ${report.target}.`;
  if (report.status !== 'succeeded') {
    const outcome = report.status === 'aborted' ? 'was cancelled' : report.status;
    return notify('warning', [`Publishing ${report.name} ${outcome}.`, ...report.warnings, place].join(' '));
  }
  const shown = file ? vscode.workspace.asRelativePath(file) : report.file;
  const done = `Published ${counted(report.rows, 'row')} of ${report.name} to ${shown}.`;
  notify(
    report.warnings.length > 0 ? 'warning' : 'information',
    [done, ...report.warnings, place].join(' '),
    file
      ? { Open: () => vscode.commands.executeCommand('vscode.open', file) }
      : { 'Copy Address': () => vscode.env.clipboard.writeText(report.file) },
  );
}

function askForFile(object: string, path: string, { name, ending }: Format): Promise<vscode.Uri> {
  return answered(
    vscode.window.showSaveDialog({
      title: `Publish ${object} to`,
      saveLabel: 'Publish',
      defaultUri: vscode.Uri.file(`${path}.${ending}`),
      filters: { [name]: [ending] },
    }),
  );
}

async function askForAddress(object: string, name: string): Promise<string> {
  const address = await answered(
    vscode.window.showInputBox({
      title: `Publish ${object} to`,
      prompt:
        "A file there is replaced. The keys are those of the catalog's connection to the bucket, or of AWS_* variables.",
      placeHolder: `s3://bucket/folder/${name}.parquet`,
      ignoreFocusOut: true,
      validateInput: (text) =>
        /^s3:\/\/[^/?]+\/[^?]+\.\w+(?:\?.*)?$/i.test(text.trim())
          ? undefined
          : 'Write s3://bucket/name, ending in .csv, .jsonl or .parquet.',
    }),
  );
  return address.trim();
}
