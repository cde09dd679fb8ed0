import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { RunReport } from '../../../server/src/protocol/jobs';
import type { Actions } from '../notify';
import type { SubjectArgument } from './subject';

/** The engine words its remedies for the command line. These are the editor's commands for them. */
const REMEDIES = [
  { named: /"tidemark extract/, label: 'Extract Metadata', command: 'tidemark.extractMetadata' },
  { named: /--allow-deletes|load --full|--param /, label: 'Load with Options...', command: 'tidemark.loadWithOptions' },
  { named: /"tidemark level /, label: 'Change Level...', command: 'tidemark.changeLevel' },
];

/** Buttons for a run's notification. Each acts on the first object that needs it, so no other passes a brake unseen. */
export function remedyActions({ folder, sources }: CatalogSummary, { objects }: RunReport): Actions {
  const actions: Actions = {};
  for (const { named, label, command } of REMEDIES) {
    const needy = objects.find(({ error, warnings }) => [error ?? '', ...warnings].some((text) => named.test(text)));
    const source = sources.find(({ selector }) => needy?.name.startsWith(`${selector}.`));
    if (!needy || !source) continue;
    const subject: SubjectArgument = { folder, source: source.name, object: needy.name };
    actions[label] = () => vscode.commands.executeCommand(command, subject);
  }
  return actions;
}
