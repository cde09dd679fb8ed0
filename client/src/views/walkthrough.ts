import * as vscode from 'vscode';
import type { Services } from '../jobs/services';

/** Ticks the walkthrough's steps by what is there, however it came about. A command that was cancelled ticks nothing. */
export function registerWalkthrough({ server, jobs }: Services): vscode.Disposable {
  const set = (key: string, isDone: boolean): unknown =>
    vscode.commands.executeCommand('setContext', `tidemark.${key}`, isDone);
  return vscode.Disposable.from(
    server.onDidChangeCatalogs(async () => {
      const catalogs = await server.catalogs();
      set(
        'hasConnection',
        catalogs.some(({ connections }) => connections.length > 0),
      );
      set(
        'hasSource',
        catalogs.some(({ sources }) => sources.length > 0),
      );
    }),
    jobs.onDidFinishRun(({ report: { kind, status, dryRun } }) => {
      if (kind === 'load' && status === 'succeeded' && !dryRun) set('hasLoaded', true);
    }),
  );
}
