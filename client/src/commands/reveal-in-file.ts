import { join } from 'node:path';
import * as vscode from 'vscode';
import { chooseCatalog } from '../catalogs/choose-catalog';
import type { Services } from '../services';
import type { Subject } from './subject';

export async function revealInFile({ server }: Services, subject: Subject): Promise<void> {
  const { folder, files } = await chooseCatalog(server, subject.folder);
  const [part] = subject.parts;
  const [id] = subject.replicated ?? [];
  const path = id && ['replications', id.replication, ...(id.table === undefined ? [] : ['tables', id.table])];
  const place = await (path
    ? server.request('tidemark/keyPlace', { folder, path })
    : part && server.request('tidemark/place', { folder, ...part }));
  const position = place && new vscode.Position(place.line - 1, place.column - 1);
  await vscode.window.showTextDocument(vscode.Uri.file(join(folder, place?.file ?? files[0] ?? '')), {
    selection: position ? new vscode.Range(position, position) : undefined,
  });
}
