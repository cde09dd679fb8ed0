import { basename, isAbsolute, resolve } from 'node:path';
import * as vscode from 'vscode';
import { answered } from './answered';

/** Asks for a folder inside `root`, which need not exist, and gives its absolute path. */
export async function askForSubfolder(
  root: string,
  { title, purpose, value }: { title: string; purpose: string; value: string },
): Promise<string> {
  const name = await answered(
    vscode.window.showInputBox({
      title,
      prompt: `A folder in ${basename(root)} for ${purpose}.`,
      value,
      validateInput: (text) =>
        staysInside(text) ? undefined : `Give a path inside ${basename(root)}, such as "${value}".`,
    }),
  );
  return resolve(root, name.trim());
}

function staysInside(path: string): boolean {
  return !isAbsolute(path.trim()) && !path.trim().split(/[\\/]/).includes('..');
}
