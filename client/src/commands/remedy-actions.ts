import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf } from '../../../server/src/protocol/failure';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { applyChanges } from '../jobs/apply-changes';
import { notify, type Actions } from '../common/notify';
import { remediesOf } from '../jobs/run-remedies';
import type { Services } from '../jobs/services';
import type { SubjectArgument } from '../common/subject';

/** Buttons for a run's notification. After a run that `hadOptions`, none that would load without them. */
export function remedyActions(
  services: Services,
  catalog: CatalogSummary,
  report: RunReport,
  hadOptions: boolean,
): Actions {
  const actions = hadOptions ? {} : choiceActions(services, catalog, report.objects);
  for (const { label, command, subject } of remediesOf(catalog, report)) {
    if (hadOptions && command === 'tidemark.loadWithOptions') continue;
    actions[label] = () => vscode.commands.executeCommand(command, subject);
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
