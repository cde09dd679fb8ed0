/** The prompts for one value or name. Each answers undefined when it is dismissed. */
import * as vscode from 'vscode';
import type { SettingValue } from '../../../server/src/protocol/edits';
import type { EntryPage } from '../../../server/src/protocol/entries';
import { withoutIcons } from '../common/wording';

export interface Prompt {
  title: string;
  page: EntryPage;
  problem(text: string): Promise<string | null>;
}

/** No `value` takes the key out. */
export type Answer = { value?: SettingValue } | 'open';

type Item = vscode.QuickPickItem & { answer?: Answer };

const TYPED = { label: '$(edit) Type a Value...', alwaysShow: true };

export function plain(text: string | undefined): string | undefined {
  return text && withoutIcons(text.replaceAll('`', ''));
}

export async function askText(prompt: Prompt): Promise<Answer | undefined> {
  const { title, page } = prompt;
  if (page.offers.length > 0 || page.canOpen) {
    const items: Item[] = [
      ...page.offers.map(({ label, detail }) => ({
        label: withoutIcons(label),
        description: plain([page.values.includes(label) && 'current', detail].filter(Boolean).join(' · ')),
        answer: { value: label },
      })),
      ...(page.isClosed ? [] : [TYPED]),
      ...(page.canOpen ? [{ label: '$(list-unordered) More Than One Value...', answer: 'open' as const }] : []),
      ...(page.isSet && page.kind === 'text' ? [{ label: '$(discard) Reset', answer: {} }] : []),
    ];
    const options = { title, placeHolder: plain(page.description), ignoreFocusOut: true };
    const picked = await vscode.window.showQuickPick(items, options);
    if (picked !== TYPED) return picked?.answer;
  }
  const old = page.kind === 'text' ? page.values[0] : undefined;
  const text = await type(prompt, old);
  return text === undefined || text === old ? undefined : { value: text || undefined };
}

export async function askChoices(prompt: Prompt): Promise<Answer | undefined> {
  const { title, page } = prompt;
  const details = new Map(page.offers.map(({ label, detail }) => [label, detail]));
  const items = [...new Set([...page.values, ...details.keys()])].map((value) => ({
    label: withoutIcons(value),
    description: plain(details.get(value)),
    picked: page.values.includes(value),
    value,
  }));
  const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { value?: string }>(
    page.isClosed ? items : [...items, TYPED],
    { title, placeHolder: plain(page.description), canPickMany: true, ignoreFocusOut: true },
  );
  if (!picked) return undefined;
  const typed = picked.includes(TYPED) ? await type(prompt) : '';
  if (typed === undefined) return undefined;
  const values = [...picked.flatMap(({ value }) => value ?? []), ...(typed ? [typed] : [])];
  return { value: values.length > 0 || page.takesEmpty ? values : undefined };
}

async function type({ title, page, problem }: Prompt, value?: string): Promise<string | undefined> {
  const storage = page.isSecret && 'It goes to secret storage, unless it holds a ${NAME}.';
  const text = await vscode.window.showInputBox({
    title,
    value,
    prompt: [plain(page.description), storage].filter(Boolean).join(' '),
    password: page.isSecret,
    ignoreFocusOut: true,
    validateInput: async (typed) =>
      typed.trim() === '' ? undefined : plain((await problem(typed.trim())) ?? undefined),
  });
  return text?.trim();
}
