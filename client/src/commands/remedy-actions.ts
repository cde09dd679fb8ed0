import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf } from '../../../server/src/protocol/failure';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/jobs';
import { applyChanges } from '../catalogs/apply-changes';
import { notify, type Actions } from '../notify';
import type { Services } from '../services';
import type { SubjectArgument } from './subject';

/** The engine words its remedies for the command line. These are the editor's commands for them. */
const REMEDIES = [
  { named: /"tidemark extract/, label: 'Extract Metadata', command: 'tidemark.extractMetadata' },
  { named: /--allow-deletes|load --full|--param /, label: 'Load with Options...', command: 'tidemark.loadWithOptions' },
  { named: /"tidemark level /, label: 'Change Level...', command: 'tidemark.changeLevel' },
];

/** Buttons for a run's notification. Each acts on the first object that needs it, so no other passes a brake unseen. */
export function remedyActions(services: Services, catalog: CatalogSummary, { objects }: RunReport): Actions {
  const actions = choiceActions(services, catalog, objects);
  for (const { named, label, command } of REMEDIES) {
    const needy = objects.find(({ error, warnings }) => [error ?? '', ...warnings].some((text) => named.test(text)));
    const subject = needy && subjectOf(catalog, needy);
    if (subject) actions[label] = () => vscode.commands.executeCommand(command, subject);
  }
  return actions;
}

/** A button for each value of the option that the first failure asks for, which is the one that the notification shows. */
function choiceActions(services: Services, catalog: CatalogSummary, objects: ObjectReport[]): Actions {
  const needy = objects.find(({ error }) => error !== null);
  const subject = needy && subjectOf(catalog, needy);
  if (!needy?.choices || !subject) return {};
  const { option, values } = needy.choices;
  const choose = async (value: string): Promise<void> => {
    const { folder, source, object } = subject;
    try {
      await applyChanges(services, folder, [{ kind: 'object', source, object, setting: ['options', option], value }]);
    } catch (error) {
      return notify('error', messageOf(error));
    }
    notify('information', `Set ${option} to ${value} for ${object}.`, {
      Load: () => vscode.commands.executeCommand('tidemark.load', subject),
    });
  };
  return Object.fromEntries(values.map((value) => [value, () => choose(value)]));
}

function subjectOf(
  { folder, sources }: CatalogSummary,
  { name }: ObjectReport,
): Required<Pick<SubjectArgument, 'folder' | 'source' | 'object'>> | undefined {
  const source = sources.find(({ selector }) => name.startsWith(`${selector}.`));
  return source && { folder, source: source.name, object: name };
}
