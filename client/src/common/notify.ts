import * as vscode from 'vscode';
import { withoutLinks } from './wording';

const show = {
  information: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

export type Severity = keyof typeof show;
export type Actions = Record<string, () => unknown>;

/** Shows a notification with a button for each action. It does not wait, as a notification may never be closed. */
export function notify(severity: Severity, message: string, actions: Actions = {}): void {
  void show[severity](withoutLinks(message), ...Object.keys(actions)).then((chosen) => chosen && actions[chosen]?.());
}
