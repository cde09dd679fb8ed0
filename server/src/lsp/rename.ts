import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import {
  LSPErrorCodes,
  RenameFile,
  ResponseError,
  type ClientCapabilities,
  type Connection,
  type RenameParams,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { groupBy } from '../common/group-by';
import { metadataPath } from '../folder/metadata-store';
import { rename, renameTarget } from '../language/names/rename';
import { Failure } from '../protocol/failure';
import type { Catalogs } from './catalogs';
import { locationOf } from './diagnostics';
import { onFile, type OpenFile } from './open-file';
import { uriOf } from './paths';

export function serveRename(connection: Connection, catalogs: Catalogs, client: () => ClientCapabilities): void {
  connection.onPrepareRename(
    refusing(
      onFile(catalogs, (file, { position }) => {
        const target = renameTarget(file.snapshot.catalog, file.cursor(position));
        return target && { range: file.range(target.place), placeholder: target.name };
      }),
    ),
  );
  connection.onRenameRequest(refusing(onFile(catalogs, (file, params) => renameEdit(file, params, client()))));
}

/** The editor shows a refusal's message as it is. */
function refusing<P, R>(handler: (params: P) => Promise<R>): (params: P) => Promise<R> {
  return (params) =>
    handler(params).catch((error: unknown) => {
      throw error instanceof Failure ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
    });
}

async function renameEdit(
  file: OpenFile,
  { position, newName }: RenameParams,
  client: ClientCapabilities,
): Promise<WorkspaceEdit | null> {
  const { folder, snapshot } = file;
  const target = renameTarget(snapshot.catalog, file.cursor(position));
  if (!target) return null;
  const located = rename(snapshot.catalog, target, newName).map((edit) => ({
    ...locationOf(folder, snapshot, edit),
    newText: edit.text,
  }));
  const byUri = [...groupBy(located, ({ uri }) => uri)].map(
    ([uri, edits]) => [uri, edits.map(({ range, newText }) => ({ range, newText }))] as const,
  );
  const move = target.kind === 'source' && located.length > 0 && (await moveMetadata(folder, target.name, newName));
  if (!move) return { changes: Object.fromEntries(byUri) };
  if (!client.workspace?.workspaceEdit?.resourceOperations?.includes('rename')) {
    throw new Failure(
      `This editor can't rename files. Rename ${metadataPath(target.name)} to ${metadataPath(newName)} first.`,
    );
  }
  return { documentChanges: [...byUri.map(([uri, edits]) => ({ textDocument: { uri, version: null }, edits })), move] };
}

/** Undefined where the source has no metadata file. */
async function moveMetadata(folder: string, from: string, to: string): Promise<RenameFile | undefined> {
  const [oldPath, newPath] = [join(folder, metadataPath(from)), join(folder, metadataPath(to))];
  const present = await readdir(dirname(oldPath)).catch((): string[] => []);
  if (!present.includes(basename(oldPath))) return undefined;
  if (present.includes(basename(newPath))) {
    throw new Failure(`${metadataPath(to)} already exists. Delete it, or choose another name.`);
  }
  return RenameFile.create(uriOf(oldPath), uriOf(newPath));
}
