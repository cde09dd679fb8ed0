import * as vscode from 'vscode';
import { Failure, messageOf } from '../../../server/src/protocol/failure';
import { notify } from '../common/notify';
import { commandsNamedIn } from '../engine/remedies';
import type { Services } from '../jobs/services';
import { subjectOf, type Subject } from '../common/subject';

export type Command = (services: Services, subject: Subject) => unknown;

/** Registers each as `tidemark.<name>`. */
export function registerCommands(services: Services, commands: Record<string, Command>): vscode.Disposable {
  const registrations = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`tidemark.${name}`, (clicked?: unknown, selection?: unknown) =>
      reportingFailure(services.output, () => command(services, subjectOf(clicked, selection))),
    ),
  );
  return vscode.Disposable.from(...registrations);
}

/** What fails throws, and this is the one place that tells the user. */
export async function reportingFailure(output: vscode.OutputChannel, action: () => unknown): Promise<unknown> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) showFailure(output, error);
    return undefined;
  }
}

export function showFailure(output: vscode.OutputChannel, error: unknown): void {
  const unexpected = error instanceof Error && !(error instanceof Failure);
  output.appendLine((unexpected && error.stack) || messageOf(error));
  const remedies = commandsNamedIn(messageOf(error)).map(
    ({ label, command }) => [label, () => vscode.commands.executeCommand(command)] as const,
  );
  notify('error', messageOf(error), { ...Object.fromEntries(remedies), 'Show Output': () => output.show(true) });
}
