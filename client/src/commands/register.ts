import * as vscode from 'vscode';
import { Failure, messageOf } from '../../../server/src/protocol/failure';
import { notify } from '../notify';
import type { Services } from '../services';
import { subjectOf, type Subject } from './subject';

export type Command = (services: Services, subject: Subject) => Promise<unknown>;

/** Registers each as `tidemark.<name>`. A command that fails throws, and this is the one place that tells the user. */
export function registerCommands(services: Services, commands: Record<string, Command>): vscode.Disposable {
  const registrations = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`tidemark.${name}`, async (clicked?: unknown, selection?: unknown) => {
      try {
        return await command(services, subjectOf(clicked, selection));
      } catch (error) {
        if (!(error instanceof vscode.CancellationError)) showFailure(services.output, error);
        return undefined;
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}

function showFailure(output: vscode.OutputChannel, error: unknown): void {
  const unexpected = error instanceof Error && !(error instanceof Failure);
  output.appendLine((unexpected && error.stack) || messageOf(error));
  notify('error', messageOf(error), { 'Show Output': () => output.show(true) });
}
