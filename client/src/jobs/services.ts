import type * as vscode from 'vscode';
import type { Environments } from '../catalogs/environments';
import type { LanguageServer } from '../catalogs/language-server';
import type { Secrets } from '../catalogs/secrets';
import type { Activity } from '../engine/activity';
import type { Controllers } from '../engine/controllers';
import type { JobRunner } from '../engine/job-runner';
import type { ReplicationStatuses } from '../engine/replication-statuses';

/** What every command and view is given. */
export interface Services {
  server: LanguageServer;
  output: vscode.OutputChannel;
  environments: Environments;
  secrets: Secrets;
  jobs: JobRunner;
  controllers: Controllers;
  activity: Activity;
  statuses: ReplicationStatuses;
}
