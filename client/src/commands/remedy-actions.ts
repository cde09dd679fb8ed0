import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf, type FailureDetail } from '../../../server/src/protocol/failure';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { applyChanges } from '../jobs/apply-changes';
import { notify, type Actions } from '../common/notify';
import type { Services } from '../jobs/services';
import type { SubjectArgument } from '../common/subject';

const WITH_OPTIONS = { label: 'Load with Options...', command: 'tidemark.loadWithOptions' };

/** The command that applies the remedy for a failure's code. */
const BUTTONS: Partial<Record<FailureDetail['code'], typeof WITH_OPTIONS>> = {
  brake: WITH_OPTIONS,
  'full-load-needed': WITH_OPTIONS,
  'missing-parameter': WITH_OPTIONS,
  'extract-needed': { label: 'Extract Metadata', command: 'tidemark.extractMetadata' },
  'log-setup-needed': { label: 'Set Up Log...', command: 'tidemark.setUpLog' },
  'level-change-needed': { label: 'Change Level...', command: 'tidemark.changeLevel' },
};

/** Buttons for a run's notification. Each acts on the first object that needs it, so no other passes a brake unseen. */
export function remedyActions(services: Services, catalog: CatalogSummary, { objects }: RunReport): Actions {
  const actions = choiceActions(services, catalog, objects);
  for (const object of objects) {
    const button = object.failure && BUTTONS[object.failure.code];
    const subject = subjectOf(catalog, object);
    if (button && subject) actions[button.label] ??= () => vscode.commands.executeCommand(button.command, subject);
  }
  return actions;
}

/** A button for each value of the option that the first failure asks for, which is the one that the notification shows. */
function choiceActions(services: Services, catalog: CatalogSummary, objects: ObjectReport[]): Actions {
  const needy = objects.find(({ error }) => error !== null);
  const subject = needy && subjectOf(catalog, needy);
  if (needy?.failure?.code !== 'option-needed' || !subject) return {};
  const { option, values } = needy.failure;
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
  // Side by side, buttons show about nine characters, which the Windows code pages have in common.
  return Object.fromEntries(values.map((value) => [value.replace(/^windows-/, ''), () => choose(value)]));
}

function subjectOf(
  { folder, sources }: CatalogSummary,
  { name }: ObjectReport,
): Required<Pick<SubjectArgument, 'folder' | 'source' | 'object'>> | undefined {
  const source = sources.find(({ selector }) => name.startsWith(`${selector}.`));
  return source && { folder, source: source.name, object: name };
}
