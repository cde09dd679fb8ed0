import * as vscode from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import {
  CATALOGS_CHANGED,
  LANGUAGE_ID,
  type CatalogRequests,
  type CatalogSummary,
} from '../../../server/src/protocol/catalogs';
import type { EditRequests } from '../../../server/src/protocol/edits';
import type { EntryRequests } from '../../../server/src/protocol/entries';
import type { GridRequests } from '../../../server/src/protocol/grid';
import type { LineageRequests } from '../../../server/src/protocol/lineage';
import type { WorkspaceFormRequests } from '../../../server/src/protocol/workspace-form';

type Requests = CatalogRequests & EditRequests & EntryRequests & GridRequests & LineageRequests & WorkspaceFormRequests;

/** The editor's only way to learn what is in a catalog: the client parses nothing itself. */
export class LanguageServer {
  private readonly client: LanguageClient;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCatalogs = this.changed.event;

  constructor(module: string) {
    this.client = new LanguageClient(
      'tidemark',
      'Tidemark Language Server',
      { module, transport: TransportKind.ipc },
      { documentSelector: [{ scheme: 'file', language: LANGUAGE_ID }] },
    );
    this.client.onNotification(CATALOGS_CHANGED, () => this.changed.fire());
  }

  start(): Promise<void> {
    return this.client.start();
  }

  async stop(): Promise<void> {
    await this.client.dispose();
    this.changed.dispose();
  }

  request<M extends keyof Requests>(method: M, params: Requests[M]['params']): Promise<Requests[M]['result']> {
    return this.client.sendRequest(method, params);
  }

  catalogs(): Promise<CatalogSummary[]> {
    return this.request('tidemark/catalogs', {});
  }
}
