import * as vscode from 'vscode';

/** What runs are said to use when no `.env.<name>` is laid over `.env`. */
export const DEFAULT_ENVIRONMENT = 'default';

/**
 * Remembers each catalog's chosen environment. A choice outlives its `.env.<name>` file on purpose: the next run then
 * fails and says so, where falling back to the default would load another database.
 */
export class Environments implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly state: vscode.Memento) {}

  chosen(folder: string): string | undefined {
    return this.state.get<string>(stateKey(folder));
  }

  async choose(folder: string, environment: string | undefined): Promise<void> {
    await this.state.update(stateKey(folder), environment);
    this.changed.fire();
  }

  dispose(): void {
    this.changed.dispose();
  }
}

function stateKey(folder: string): string {
  return `environment:${folder}`;
}
