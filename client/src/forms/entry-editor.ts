import * as vscode from 'vscode';
import type { CatalogChange, EntryPath, SettingValue } from '../../../server/src/protocol/edits';
import type { EntryPage } from '../../../server/src/protocol/entries';
import { messageOf } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { unusedVariable } from '../catalogs/secrets';
import { reportingFailure } from '../commands/register';
import { notify } from '../common/notify';
import { withoutIcons } from '../common/wording';
import { confirmSentences, errorsOf, reviewed, writeDraft, type Draft } from '../jobs/review-changes';
import type { Services } from '../jobs/services';
import { askChoices, askText, plain, type Prompt } from './entry-prompts';

type Action = vscode.QuickPickItem & { act?: () => unknown };

interface Options {
  /** What a new entry starts from. */
  changes?: CatalogChange[];
  write?: typeof writeDraft;
}

const SEPARATOR = { label: '', kind: vscode.QuickPickItemKind.Separator };
const LISTED_ERRORS = 3;

/** Walks through one entry of the catalog in lists and prompts. Nothing is written before Apply. */
export class EntryEditor {
  private readonly draft: Required<Draft>;
  private readonly write: typeof writeDraft;
  private isApplied = false;

  constructor(
    private readonly services: Services,
    folder: string,
    private readonly root: EntryPath,
    private readonly title: string,
    { changes = [], write = writeDraft }: Options = {},
  ) {
    this.draft = { folder, changes, secrets: {} };
    this.write = write;
  }

  /** Opens the entry, after a `first` place in it. */
  async run(first?: EntryPath): Promise<void> {
    if (first) await this.visit([...this.root, ...first]);
    await this.visit(this.root);
  }

  /** Asks for the one value at the root, and applies it. */
  async runOnce(): Promise<void> {
    await this.visit(this.root);
    if (this.draft.changes.length > 0) await this.apply();
  }

  private async visit(path: EntryPath, open = false): Promise<void> {
    const { folder, changes } = this.draft;
    while (!this.isApplied) {
      const page = await this.services.server.request('tidemark/entryPage', { folder, changes, path, open });
      if (page.kind === 'text' || page.kind === 'choices') return this.askValue(path, page);
      const picked = await vscode.window.showQuickPick(await this.actions(path, page), {
        title: this.titleOf(path),
        placeHolder: plain(page.description) ?? 'Choose a setting. Nothing is written until you apply.',
        ignoreFocusOut: true,
      });
      if (!picked || (await picked.act?.()) === 'leave') return;
    }
  }

  private titleOf(path: EntryPath): string {
    const below = path.slice(this.root.length).map((key) => (typeof key === 'number' ? key + 1 : key));
    return [this.title, ...below].join(' › ');
  }

  private async actions(path: EntryPath, page: EntryPage): Promise<Action[]> {
    const { folder, changes } = this.draft;
    const isRoot = path.length === this.root.length;
    const review = changes.length > 0 && (await this.services.server.request('tidemark/review', { folder, changes }));
    const errors = review ? errorsOf(review).slice(0, LISTED_ERRORS) : [];
    const rows = page.rows.map(({ key, value, fallback, description }) => ({
      label: withoutIcons(typeof key === 'number' ? `${key + 1}` : key),
      description: withoutIcons(value ?? (fallback === undefined ? '' : `${fallback} (default)`)),
      detail: plain(description),
      act: () => this.visit([...path, key]),
    }));
    const last = path.at(-1);
    const leaving = (change: CatalogChange) => async (): Promise<string> => this.add(change).then(() => 'leave');
    const actions: (Action | false)[] = [
      changes.length > 0 && {
        label: '$(check) Apply',
        act: () => reportingFailure(this.services.output, () => this.apply()),
      },
      !isRoot && { label: '$(arrow-left) Back', act: () => 'leave' },
      ...errors.map((message) => ({ label: '$(error) Not valid yet', detail: plain(message) })),
      SEPARATOR,
      ...rows,
      SEPARATOR,
      page.kind === 'items' && { label: '$(add) Add...', act: () => this.visit([...path, rows.length]) },
      page.kind === 'names' && { label: '$(add) Add...', act: () => this.addName(path, page) },
      page.isSet &&
        typeof last === 'number' &&
        last > 0 && {
          label: '$(arrow-up) Move Up',
          act: leaving({ kind: 'raise', path: path.slice(0, -1), index: last }),
        },
      page.isSet && !isRoot && { label: '$(trash) Remove', act: leaving({ kind: 'nested', path }) },
    ];
    return actions.filter((action) => action !== false);
  }

  private promptAt(path: EntryPath, page: EntryPage, isName = false): Prompt {
    const { folder } = this.draft;
    const problem = (text: string): Promise<string | null> =>
      this.services.server.request('tidemark/entryProblem', { folder, path, text, isName });
    return { title: this.titleOf(path) + (isName ? ': Name' : ''), page, problem };
  }

  private async addName(path: EntryPath, page: EntryPage): Promise<void> {
    const answer = await askText(this.promptAt(path, page, true));
    const name = typeof answer === 'object' ? answer.value : undefined;
    if (typeof name !== 'string') return;
    const isNew = !page.rows.some(({ key }) => key === name);
    if (isNew && page.takesEmpty) await this.add({ kind: 'nested', path: [...path, name], value: {} });
    await this.visit([...path, name]);
  }

  private async askValue(path: EntryPath, page: EntryPage): Promise<void> {
    // An input box would join the lines, and a comment in SQL would then swallow the rest.
    if (page.kind === 'text' && page.values[0]?.trim().includes('\n')) {
      return notify('information', 'This value has several lines. Change it in the catalog file.');
    }
    const answer = await (page.kind === 'text' ? askText : askChoices)(this.promptAt(path, page));
    if (answer === 'open') return this.visit(path, true);
    if (!answer || (answer.value === undefined && !page.isSet)) return;
    await this.add({
      kind: 'nested',
      path,
      value: page.isSecret ? await this.hidden(path, answer.value) : answer.value,
    });
  }

  /** Puts a variable in the place of a secret. */
  private async hidden(path: EntryPath, value: SettingValue | undefined): Promise<SettingValue | undefined> {
    const { variables } = await chooseCatalog(this.services.server, this.draft.folder);
    const variable = unusedVariable(path.slice(1).join(' '), variables);
    delete this.draft.secrets[variable];
    if (typeof value !== 'string' || value.includes('${')) return value;
    this.draft.secrets[variable] = value;
    return `\${${variable}}`;
  }

  /** A change that can't be made is refused alone, and the earlier ones stay. */
  private async add(change: CatalogChange): Promise<void> {
    const { folder, changes } = this.draft;
    await this.services.server.request('tidemark/planEdits', { folder, changes: [...changes, change] }).then(
      () => changes.push(change),
      (error: unknown) => notify('error', messageOf(error)),
    );
  }

  private async apply(): Promise<void> {
    const { folder, changes } = this.draft;
    const errors = errorsOf(await this.services.server.request('tidemark/review', { folder, changes }));
    if (errors.length > 0) await confirmSentences('The catalog would have errors.', errors, 'Apply Anyway');
    const draft = await reviewed(this.services, this.draft);
    await this.write(this.services, draft);
    this.isApplied = true;
    const names = Object.keys(draft.secrets ?? {}).join(', ');
    if (names) notify('information', `Stored ${names} in secret storage. The command line needs it in .env.`);
  }
}
