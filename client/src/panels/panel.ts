import { join } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../../server/src/protocol/failure';
import type {
  CallName,
  CallParams,
  CallResult,
  PageMessage,
  PanelMessage,
  WebviewName,
  Webviews,
} from '../../../server/src/protocol/webviews';
import { pageHtml } from './page-html';

export type Handlers<V extends WebviewName> = {
  [C in CallName<V>]: (params: CallParams<V, C>) => Promise<CallResult<V, C>>;
};

const open = new Map<string, Pick<Panel<WebviewName>, 'reveal'>>();

/** Shows the page of client/webview/<name>. There is one panel for each `subject`, and `serve` is called when it is made. */
export function showPanel<V extends WebviewName>(
  { name, subject, title }: { name: V; subject: string[]; title: string },
  serve: (panel: Panel<V>) => Handlers<V>,
): void {
  const key = JSON.stringify([name, ...subject]);
  const existing = open.get(key);
  if (existing) return existing.reveal();
  const panel = new Panel(name, title, serve);
  open.set(key, panel);
  panel.closed.addEventListener('abort', () => open.delete(key));
}

/** Answers a page's calls. A handler's failure goes to the page, which shows it. */
export class Panel<V extends WebviewName> {
  private readonly view: vscode.WebviewPanel;
  private readonly closing = new AbortController();
  private readonly held = new Set<Webviews[V]['events']>();
  readonly closed = this.closing.signal;

  constructor(name: V, title: string, serve: (panel: Panel<V>) => Handlers<V>) {
    const bundles = vscode.Uri.file(join(__dirname, 'webview'));
    this.view = vscode.window.createWebviewPanel(`tidemark.${name}`, title, vscode.ViewColumn.Active, {
      enableScripts: true,
      enableForms: false,
      retainContextWhenHidden: true,
      localResourceRoots: [bundles],
    });
    const handlers = serve(this);
    this.view.onDidDispose(() => this.closing.abort());
    this.own(
      this.view.webview.onDidReceiveMessage((message: PageMessage) => this.answer(handlers, message)),
      this.view.onDidChangeViewState(() => this.release()),
    );
    this.view.webview.html = pageHtml(this.view.webview, bundles, name);
  }

  get visible(): boolean {
    return !this.closed.aborted && this.view.visible;
  }

  get onDidChangeVisibility(): vscode.Event<unknown> {
    return this.view.onDidChangeViewState;
  }

  /** Opening a panel again also brings it up to date. */
  reveal(): void {
    this.view.reveal();
    this.tell('changed');
  }

  /** A hidden page is told when it is next seen, so that it costs nothing meanwhile. */
  tell(event: Webviews[V]['events']): void {
    this.held.add(event);
    this.release();
  }

  /** Disposes of these when the panel closes. */
  own(...disposables: vscode.Disposable[]): void {
    this.closed.addEventListener('abort', () => vscode.Disposable.from(...disposables).dispose());
  }

  private release(): void {
    if (this.closed.aborted || !this.view.visible) return;
    this.held.forEach((event) => this.post({ event }));
    this.held.clear();
  }

  private async answer(handlers: Handlers<V>, { id, call, params }: PageMessage): Promise<void> {
    try {
      const name = call as CallName<V>;
      this.post({ id, result: await handlers[name](params as CallParams<V, typeof name>) });
    } catch (error) {
      this.post({ id, error: messageOf(error) });
    }
  }

  private post(message: PanelMessage): void {
    if (!this.closed.aborted) void this.view.webview.postMessage(message);
  }
}
