import * as vscode from 'vscode';
import { Environments } from './catalogs/environments';
import { LanguageServer } from './catalogs/language-server';
import { Secrets } from './catalogs/secrets';
import { createSample } from './commands/create-sample';
import { extractMetadata } from './commands/extract-metadata';
import { load } from './commands/load';
import { loadWithOptions } from './commands/load-with-options';
import { registerCommands } from './commands/register';
import { selectEnvironment } from './commands/select-environment';
import { setSecret } from './commands/set-secret';
import { JobRunner } from './jobs/job-runner';
import { registerCatalogTree } from './views/catalog-tree';
import { registerEnvironmentStatus } from './views/environment-status';

let server: LanguageServer | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new LanguageServer(context.asAbsolutePath('dist/server.js'));
  const output = vscode.window.createOutputChannel('Tidemark');
  const environments = new Environments(context.workspaceState);
  const secrets = new Secrets(context.secrets);
  const jobs = new JobRunner(context.asAbsolutePath('dist/cli.js'), output);
  const services = { server, output, environments, secrets, jobs };

  context.subscriptions.push(
    jobs,
    environments,
    registerCatalogTree(services),
    registerEnvironmentStatus(services),
    registerCommands(services, { createSample, extractMetadata, load, loadWithOptions, selectEnvironment, setSecret }),
    output,
  );
  await server.start();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
