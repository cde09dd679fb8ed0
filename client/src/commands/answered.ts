import * as vscode from 'vscode';

/** The answer to a prompt. Dismissing the prompt ends the command without a message. */
export async function answered<T>(prompt: Thenable<T | undefined>): Promise<T> {
  const answer = await prompt;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

/** For a page's call, which would show a dismissed prompt as an error. */
export function unlessCancelled<T>(work: Promise<T>): Promise<T | null> {
  return work.catch((error: unknown) => {
    if (error instanceof vscode.CancellationError) return null;
    throw error;
  });
}
