import * as vscode from 'vscode';
import type { CatalogChange } from '../../../server/src/protocol/edits';
import type { Review } from '../../../server/src/protocol/entries';
import { answered, ask } from '../common/ask';
import { applyChanges } from './apply-changes';
import type { Services } from './services';

/** What a wizard has gathered, and writes at its end. */
export interface Draft {
  folder: string;
  changes: CatalogChange[];
  /** Values for secret storage, by variable. */
  secrets?: Record<string, string>;
}

const LISTED = 8;
const SHORTEST_MASK_SECRET = 16;

export function errorsOf({ problems }: Review): string[] {
  return [...new Set(problems.filter(({ severity }) => severity === 'error').map(({ message }) => message))];
}

/** Ends the command unless the user presses `action`. */
export async function confirmSentences(question: string, sentences: string[], action: string): Promise<void> {
  const rest = sentences.length > LISTED ? [`And ${sentences.length - LISTED} more.`] : [];
  const detail = [...sentences.slice(0, LISTED), ...rest].join('\n\n');
  await answered(vscode.window.showWarningMessage(question, { modal: true, detail }, action));
}

/** Asks before a change that rebuilds or removes data, and for the secret that a first mask needs. */
export async function reviewed({ server }: Services, draft: Draft): Promise<Draft> {
  const { folder, changes, secrets } = draft;
  const { consequences, needsMaskSecret } = await server.request('tidemark/review', { folder, changes });
  if (consequences.length > 0) await confirmSentences('Apply this change?', consequences, 'Apply');
  if (!needsMaskSecret) return draft;
  const secret = await ask('Masks', {
    key: 'secret',
    label: 'Secret',
    prompt:
      'What masks are keyed by. It goes to secret storage; keep a copy, as the command line needs it in MASK_SECRET. ' +
      'Leave it empty if that variable is set already.',
    secret: true,
    problem: ({ length }) =>
      length > 0 && length < SHORTEST_MASK_SECRET ? `Give ${SHORTEST_MASK_SECRET} characters or more.` : undefined,
  });
  return {
    folder,
    changes: [...changes, { kind: 'key', path: ['settings', 'maskSecret'], value: '${MASK_SECRET}' }],
    secrets: secret === '' ? secrets : { ...secrets, MASK_SECRET: secret },
  };
}

/** The secrets go first, for the views that connect once the file changes, and are put back if it can't be changed. */
export async function writeDraft(services: Services, { folder, changes, secrets = {} }: Draft): Promise<void> {
  const owner = { folder };
  const before = await services.secrets.values(owner, Object.keys(secrets));
  try {
    for (const [name, value] of Object.entries(secrets)) await services.secrets.set(owner, name, value);
    await applyChanges(services, folder, changes);
  } catch (error) {
    for (const name of Object.keys(secrets)) {
      const old = before[name];
      await (old === undefined ? services.secrets.remove(owner, name) : services.secrets.set(owner, name, old));
    }
    throw error;
  }
}
