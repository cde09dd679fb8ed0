import { basename, isAbsolute, resolve } from 'node:path';
import * as vscode from 'vscode';
import { withoutIcons } from './wording';

/** Asks one question, starting from the answer that it already has. */
export async function ask(title: string, question: Question, answers: Answers = {}): Promise<string> {
  const { key, label, prompt, initial, secret, chooses } = question;
  if (chooses) return askForPath(`${title}: ${label}`, chooses);
  const text = await answered(
    vscode.window.showInputBox({
      title: `${title}: ${label}`,
      prompt,
      value: answers[key] ?? initial,
      password: secret,
      ignoreFocusOut: true,
      validateInput: (typed) => question.problem?.(typed),
    }),
  );
  return secret ? text : text.trim();
}

async function askForPath(title: string, kind: 'file' | 'folder'): Promise<string> {
  const options = { title, openLabel: 'Choose', canSelectFiles: kind === 'file', canSelectFolders: kind === 'folder' };
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const chosen = await answered(vscode.window.showOpenDialog({ ...options, defaultUri }).then((uris) => uris?.[0]));
  return chosen.fsPath;
}

export async function askAll(title: string, questions: Question[]): Promise<Answers> {
  const answers: Answers = {};
  for (const question of questions) {
    if (!question.isSkipped?.(answers)) answers[question.key] = await ask(title, question);
  }
  return answers;
}

/** Lists the answers, so that one can be changed without typing the others again. */
export async function askForCorrection(title: string, questions: Question[], answers: Answers): Promise<Answers> {
  const items = questions
    .filter((question) => !question.isSkipped?.(answers))
    .map((question) => {
      const answer = answers[question.key] ?? '';
      // A URL may hold a password.
      const isHidden = question.secret || answer.includes('://');
      return { label: question.label, description: isHidden ? undefined : withoutIcons(answer), question };
    });
  const { question } = await answered(
    vscode.window.showQuickPick<vscode.QuickPickItem & { question?: Question }>([...items, { label: 'Try Again' }], {
      title: `${title}: could not connect`,
      placeHolder: 'Choose what to correct',
      ignoreFocusOut: true,
    }),
  );
  return question ? { ...answers, [question.key]: await ask(title, question, answers) } : answers;
}

/** Asks for a name that is easy to use in selectors, variables and SQL. */
export function nameQuestion(prompt: string, taken: string[], initial?: string): Question {
  const problem = (text: string): string | undefined => {
    if (!/^[A-Za-z]\w*$/.test(text.trim())) return 'Use letters, digits and _, starting with a letter.';
    return taken.some((name) => name.toLowerCase() === text.trim().toLowerCase()) ? 'That name is taken.' : undefined;
  };
  return { key: 'name', label: 'Name', prompt, initial, problem };
}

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

export type Answers = Record<string, string>;

export interface Question {
  key: string;
  label: string;
  prompt: string;
  initial?: string;
  secret?: boolean;
  /** Asks with a dialog for a path, and not for text. */
  chooses?: 'file' | 'folder';
  isSkipped?(answers: Answers): boolean;
  problem?(text: string): string | undefined;
}
