import { join } from 'node:path';
import type { FrameLocator, Locator, Page } from 'playwright-core';
import { readText } from './editor-files';
import { until } from './until';

const SCREENSHOTS = join(__dirname, '..', '..', 'out', 'screenshots');
const SAVE_MS = 30_000;

const THEME_CLASSES = { light: 'vs', dark: 'vs-dark', 'high-contrast': 'hc-black' };

/** One VS Code window, driven as a person drives it. */
export class Workbench {
  constructor(
    readonly page: Page,
    readonly folder: string,
  ) {}

  private get input(): Locator {
    return this.page.locator('.quick-input-box input');
  }

  /** Runs a command by its whole title in the palette. */
  async command(title: string): Promise<void> {
    await this.openPalette(`>${title}`);
    await this.entry(title).click({ noWaitAfter: true });
  }

  /** The key goes to the window itself, since a page that is still loading has the focus but passes no key on. */
  private async openPalette(text: string): Promise<void> {
    await this.page.locator('.monaco-workbench').dispatchEvent('keydown', { key: 'F1', code: 'F1', keyCode: 112 });
    await this.input.fill(text);
  }

  /** Clicks an entry of the open quick pick. */
  async pick(label: string): Promise<void> {
    await this.entry(label).click();
  }

  private entry(label: string): Locator {
    return this.page
      .locator('.quick-input-list .label-name')
      .filter({ hasText: exactly(label) })
      .first();
  }

  /** Waits for the input box with this title and confirms it, after replacing its text if one is given. */
  async answer(title: string, text?: string): Promise<void> {
    await this.page.locator('.quick-input-title', { hasText: title }).waitFor();
    if (text !== undefined) await this.input.fill(text);
    await this.input.press('Enter');
  }

  /** Answers code-server's own dialog with a folder that is in the workspace's, and holds no other. */
  async chooseFolder(name: string): Promise<void> {
    await this.pick(name);
    await until('the dialog to enter it', async () => (await this.input.inputValue()).endsWith(`/${name}/`));
    await this.page.locator('.quick-input-list .label-name', { hasText: name }).waitFor({ state: 'detached' });
    await this.page.locator('.quick-input-widget').getByRole('button', { name: 'Choose' }).click();
  }

  async openFile(name: string): Promise<void> {
    await this.command('Go to File...');
    await this.input.fill(name);
    await this.pick(name);
    await this.line('').first().waitFor();
  }

  /** The visible editor lines that hold a text. */
  line(text: string): Locator {
    return this.page.locator('.editor-instance .view-line', { hasText: text });
  }

  /** Types over a text on a line, both counted from 1. */
  async replace(at: { line: number; column: number }, length: number, text: string): Promise<void> {
    await this.openPalette(`:${at.line}:${at.column}`);
    await this.page.locator('.quick-input-list', { hasText: `line ${at.line}` }).waitFor();
    await this.input.press('Enter');
    await this.editorHasFocus();
    for (let selected = 0; selected < length; selected++) await this.page.keyboard.press('Shift+ArrowRight');
    await this.page.keyboard.insertText(text);
  }

  /** Asks for completions, and waits for this one. VS Code drops a request when the focus moves. */
  async suggestion(label: string): Promise<void> {
    await this.editorHasFocus();
    await this.page.keyboard.press('Control+Space');
    await this.page
      .locator('.suggest-widget.visible .label-name')
      .filter({ hasText: exactly(label) })
      .waitFor();
  }

  private editorHasFocus(): Promise<void> {
    return this.page.locator('.editor-instance .monaco-editor.focused').first().waitFor();
  }

  get squiggles(): Locator {
    return this.page.locator('.editor-instance .squiggly-error');
  }

  async showTidemark(): Promise<void> {
    const tab = this.page.locator('.activitybar').getByRole('tab', { name: 'Tidemark' });
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
  }

  /** The side bar's tree items with exactly this label. */
  treeItem(label: string): Locator {
    const name = this.page.locator('.label-name').filter({ hasText: exactly(label) });
    return this.page.locator('.sidebar').getByRole('treeitem').filter({ has: name });
  }

  /** An item with a check box opens only on its arrow. */
  expand(label: string): Promise<void> {
    return this.treeItem(label).locator('.monaco-tl-twistie').click();
  }

  /** Clicks one of the buttons that a tree item shows under the mouse. */
  async treeAction(label: string, action: string): Promise<void> {
    await this.treeItem(label).hover();
    await this.treeItem(label).getByRole('button', { name: action, exact: true }).click();
  }

  /** Chooses from a tree item's context menu. */
  async treeMenu(label: string, entry: string): Promise<void> {
    await this.treeItem(label).locator('.label-name').click({ button: 'right' });
    // A menu ignores the mouse at first, so that the click that opened it chooses nothing.
    await this.page.getByRole('menuitem', { name: entry, exact: true }).hover();
    await this.page.keyboard.press('Enter');
  }

  dialog(hasText?: string | RegExp): Locator {
    return this.page.locator('.monaco-dialog-box', { hasText });
  }

  /** Presses a button of a modal dialog. */
  confirm(name: string): Promise<void> {
    return this.dialog().getByRole('button', { name, exact: true }).click();
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  notificationAction(text: string | RegExp, name: string): Promise<void> {
    return this.notification(text).getByRole('button', { name, exact: true }).click();
  }

  /** Waits for a run to end either way, so that a test that expects success fails with the reason. */
  outcomeOf(run: string): Promise<string> {
    return this.takeNotification(new RegExp(`${run} (succeeded|failed)`));
  }

  /** Waits for a notification, then clears them all and gives its message. */
  async takeNotification(text: string | RegExp): Promise<string> {
    const message = await this.notification(text).locator('.notification-list-item-message').first().innerText();
    await this.command('Notifications: Clear All Notifications');
    return message;
  }

  statusItem(text: string): Locator {
    return this.page.locator('.statusbar-item[id^="tidemark."]', { hasText: text });
  }

  /** The content of the webview that is showing. */
  get webview(): FrameLocator {
    return this.page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  }

  /** A setting in the webview's form. */
  field(name: string): Locator {
    return this.webview.getByRole('group', { name, exact: true });
  }

  /** Presses a button in the webview. */
  press(name: string): Promise<void> {
    return this.webview.getByRole('button', { name, exact: true }).click();
  }

  closeEditors(): Promise<void> {
    return this.command('View: Close All Editors');
  }

  /** What the catalog file holds on disk. VS Code empties a file before it saves it, so an empty one is read again. */
  get catalog(): string {
    for (const deadline = Date.now() + SAVE_MS; Date.now() < deadline;) {
      const text = readText(this.folder, 'main.catalog.yaml');
      if (text !== '') return text;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
    throw new Error('The catalog file stays empty.');
  }

  async saved(pattern: RegExp): Promise<void> {
    await until(`the catalog file to match ${pattern}`, () => pattern.test(this.catalog));
  }

  async theme(theme: keyof typeof THEME_CLASSES): Promise<void> {
    const colorScheme = theme === 'light' ? 'light' : 'dark';
    await this.page.emulateMedia({ colorScheme, forcedColors: theme === 'high-contrast' ? 'active' : 'none' });
    await until(`the ${theme} theme`, () => this.page.locator(`.monaco-workbench.${THEME_CLASSES[theme]}`).count());
  }

  /** Saves out/screenshots/NAME.png. */
  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(SCREENSHOTS, `${name.replace(/\W+/g, '-')}.png`), animations: 'disabled' });
  }

  /** One of the webview in each theme, ending with the one that a window starts in. */
  async screenshotThemes(name: string): Promise<void> {
    for (const theme of ['light', 'high-contrast', 'dark'] as const) {
      await this.theme(theme);
      await this.webview.locator(`body.vscode-${theme}`).waitFor();
      await this.screenshot(`${name} ${theme}`);
    }
  }

  /** Leaving the page first ends its extension host, which would otherwise wait for it to return. */
  async close(): Promise<void> {
    await this.page.goto('about:blank').catch(() => undefined);
    await this.page.close();
  }
}

function exactly(text: string): RegExp {
  return new RegExp(`^${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`);
}
