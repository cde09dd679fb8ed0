import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
  type CompletionItem,
  type CompletionList,
  type Diagnostic,
  type MessageConnection,
  type PublishDiagnosticsParams,
} from 'vscode-languageserver/node';
import type { LargeCatalog } from './large-catalog';

export interface ServerProgram {
  name: string;
  args: string[];
  languageId: string;
  /** By configuration section. */
  settings: Record<string, unknown>;
}

const TIMEOUT_MS = 120_000;

/** A language server on stdio with one catalog file open, driven as an editor would. */
export class EditorSession {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly connection: MessageConnection;
  private readonly published = new EventTarget();
  private diagnostics: Diagnostic[] = [];
  private version = 1;

  constructor(
    private readonly program: ServerProgram,
    private readonly catalog: LargeCatalog,
  ) {
    this.child = spawn(process.execPath, program.args, { cwd: catalog.folder, env: { HOME: catalog.folder } });
    this.child.stderr.pipe(process.stderr);
    const { stdout, stdin } = this.child;
    this.connection = createMessageConnection(new StreamMessageReader(stdout), new StreamMessageWriter(stdin));
    this.child.once('exit', () => this.connection.dispose());
    this.connection.onRequest(() => null);
    this.connection.onRequest('workspace/configuration', ({ items }: { items: { section: string }[] }) =>
      items.map(({ section }) => program.settings[section] ?? {}),
    );
    this.connection.onNotification('textDocument/publishDiagnostics', (params: PublishDiagnosticsParams) => {
      this.diagnostics = params.diagnostics;
      this.published.dispatchEvent(new Event('diagnostics'));
    });
    this.connection.listen();
  }

  async open(): Promise<void> {
    const { uri, text } = this.catalog;
    const capabilities = { workspace: { configuration: true } };
    await this.connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities });
    await this.connection.sendNotification('initialized', {});
    const textDocument = { uri, text, languageId: this.program.languageId, version: this.version };
    await this.connection.sendNotification('textDocument/didOpen', { textDocument });
  }

  /** Replaces the catalog's chosen line. */
  rewriteLine(text: string): Promise<void> {
    const { uri, line } = this.catalog;
    const range = { start: { line, character: 0 }, end: { line: line + 1, character: 0 } };
    return this.connection.sendNotification('textDocument/didChange', {
      textDocument: { uri, version: ++this.version },
      contentChanges: [{ range, text: `${text}\n` }],
    });
  }

  /** Waits for the next diagnostics that are as wanted. */
  async diagnosed(wanted: (diagnostics: Diagnostic[]) => boolean): Promise<void> {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    do {
      await once(this.published, 'diagnostics', { signal }).catch(() => {
        throw new Error(`${this.program.name} gave other diagnostics: ${JSON.stringify(this.diagnostics.slice(0, 3))}`);
      });
    } while (!wanted(this.diagnostics));
  }

  async complete(character: number): Promise<string[]> {
    const { uri, line } = this.catalog;
    const answer = await this.connection.sendRequest<CompletionList | CompletionItem[] | null>(
      'textDocument/completion',
      { textDocument: { uri }, position: { line, character } },
    );
    return (Array.isArray(answer) ? answer : (answer?.items ?? [])).map(({ label }) => label);
  }

  close(): void {
    this.child.kill();
  }
}
