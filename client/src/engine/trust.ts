import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';

/** A catalog names the servers to connect to and SQL to run there, so an untrusted one must start no job. */
export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new Failure(
    'Tidemark connects to no database in Restricted Mode. Run "Workspaces: Manage Workspace Trust" to trust this folder.',
  );
}
