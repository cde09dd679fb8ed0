import * as vscode from 'vscode';
import type { RunReport } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { requireTrust } from '../jobs/trust';
import type { Services } from '../services';
import { answered } from './answered';
import { load, type LoadOptions } from './load';
import type { Subject } from './subject';

const CHOICES: (vscode.QuickPickItem & { option: keyof LoadOptions })[] = [
  { option: 'dryRun', label: 'Dry run', description: '--dry-run', detail: 'Show what would change; change nothing.' },
  { option: 'full', label: 'Full load', description: '--full', detail: 'Read everything; delete rows that are gone.' },
  {
    option: 'allowDeletes',
    label: 'Allow deletes',
    description: '--allow-deletes',
    detail: 'Go ahead even if that empties a table or passes its maxDeletePercent.',
  },
];

export async function loadWithOptions(services: Services, subject: Subject): Promise<RunReport> {
  requireTrust();
  const { folder } = await chooseCatalog(services.server, subject.folder);
  const title = `Load in environment ${services.environments.chosen(folder) ?? DEFAULT_ENVIRONMENT}`;
  const picked = await answered(vscode.window.showQuickPick(CHOICES, { title, canPickMany: true }));
  return load(services, { ...subject, folder }, Object.fromEntries(picked.map(({ option }) => [option, true])));
}
