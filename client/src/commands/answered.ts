import * as vscode from 'vscode';

/** The answer to a prompt. Dismissing the prompt ends the command without a message. */
export async function answered<T>(prompt: Thenable<T | undefined>): Promise<T> {
  const answer = await prompt;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}
