import * as vscode from 'vscode';
import type { Services } from '../jobs/services';

const STEPS = { hasConnection: 'connect', hasSource: 'source', hasLoaded: 'load' };

/** Ticks the walkthrough's steps by what is there, however it came about. A command that was cancelled ticks nothing. */
export function registerWalkthrough({ server, jobs }: Services, extensionId: string): vscode.Disposable {
  const done = new Set<string>();

  function tick(key: keyof typeof STEPS): void {
    if (done.has(key)) return;
    done.add(key);
    void vscode.commands.executeCommand('setContext', `tidemark.${key}`, true);
    // VS Code misses a context that was set before it read the walkthrough. This throws then, but the tick is kept.
    const step = `${extensionId}#start#${STEPS[key]}`;
    vscode.commands.executeCommand('welcome.markStepComplete', step).then(undefined, () => undefined);
  }

  return vscode.Disposable.from(
    server.onDidChangeCatalogs(async () => {
      const catalogs = await server.catalogs();
      if (catalogs.some(({ connections }) => connections.length > 0)) tick('hasConnection');
      if (catalogs.some(({ sources }) => sources.length > 0)) tick('hasSource');
    }),
    jobs.onDidFinishRun(({ report: { kind, status, dryRun } }) => {
      if (kind === 'load' && status === 'succeeded' && !dryRun) tick('hasLoaded');
    }),
  );
}
