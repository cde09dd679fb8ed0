import type * as vscode from 'vscode';
import type { Environments } from './catalogs/environments';
import type { LanguageServer } from './catalogs/language-server';
import type { Secrets } from './catalogs/secrets';
import type { Controllers } from './jobs/controllers';
import type { JobRunner } from './jobs/job-runner';
import type { ReplicationStatuses } from './replications/statuses';

/** What every command and view is given. */
export interface Services {
  server: LanguageServer;
  output: vscode.OutputChannel;
  environments: Environments;
  secrets: Secrets;
  jobs: JobRunner;
  controllers: Controllers;
  statuses: ReplicationStatuses;
}
