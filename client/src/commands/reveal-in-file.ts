import { join } from 'node:path';
import * as vscode from 'vscode';
import { chooseCatalog } from '../catalogs/choose-catalog';
import type { Services } from '../jobs/services';
import type { Subject } from '../common/subject';

export async function revealInFile({ server }: Services, subject: Subject): Promise<void> {
  const { folder, files } = await chooseCatalog(server, subject.folder);
  const [part] = subject.parts;
  const path = keyPathOf(subject);
  const place = await (path
    ? server.request('tidemark/keyPlace', { folder, path })
    : part && server.request('tidemark/place', { folder, ...part }));
  const position = place && new vscode.Position(place.line - 1, place.column - 1);
  await vscode.window.showTextDocument(vscode.Uri.file(join(folder, place?.file ?? files[0] ?? '')), {
    selection: position ? new vscode.Range(position, position) : undefined,
  });
}

function keyPathOf({ replicated: [id] = [], workspace, schema, batch }: Subject): string[] | undefined {
  if (id) return ['replications', id.replication, ...(id.table === undefined ? [] : ['tables', id.table])];
  if (workspace !== undefined) return ['workspaces', workspace, ...(schema === undefined ? [] : ['schemas', schema])];
  return batch === undefined ? undefined : ['batches', batch];
}
