import { basename, dirname } from 'node:path';
import {
  CodeActionKind,
  type CodeAction,
  type CodeActionParams,
  type Connection,
  type TextEdit,
} from 'vscode-languageserver';
import type { FileEdit } from '../language/fixes/fix';
import { quickFixes } from '../language/fixes/quick-fixes';
import type { Snapshot } from './catalog-folder';
import type { Catalogs } from './catalogs';
import { locationOf, protocolDiagnostic } from './diagnostics';
import { pathOf } from './paths';

/** An editor asks at every selection, and one of the whole file may hold thousands of diagnostics. */
const MAX_DIAGNOSTICS = 5;

export function serveCodeActions(connection: Connection, catalogs: Catalogs): void {
  connection.onCodeAction((params) => codeActions(params, catalogs));
}

async function codeActions(
  { textDocument, range, context }: CodeActionParams,
  catalogs: Catalogs,
): Promise<CodeAction[]> {
  const path = pathOf(textDocument.uri);
  if (!path || context.only?.includes(CodeActionKind.QuickFix) === false) return [];
  const [folder, file] = [dirname(path), basename(path)];
  const snapshot = await catalogs.get(folder)?.snapshot();
  const text = snapshot?.texts.get(file);
  if (!snapshot || !text) return [];
  const [start, end] = [text.offsetAt(range.start), text.offsetAt(range.end)];
  const touched = snapshot.diagnostics.filter(
    (found) => found.file === file && found.start <= end && found.end >= start,
  );
  return touched.slice(0, MAX_DIAGNOSTICS).flatMap((found) =>
    quickFixes(snapshot.catalog, snapshot, found).map(({ title, preferred, edits }) => ({
      title,
      kind: CodeActionKind.QuickFix,
      isPreferred: preferred,
      diagnostics: [protocolDiagnostic(folder, snapshot, found)],
      edit: { changes: editsByUri(folder, snapshot, edits) },
    })),
  );
}

function editsByUri(folder: string, snapshot: Snapshot, edits: FileEdit[]): Record<string, TextEdit[]> {
  const changes: Record<string, TextEdit[]> = {};
  for (const edit of edits) {
    const { uri, range } = locationOf(folder, snapshot, edit);
    (changes[uri] ??= []).push({ range, newText: edit.text });
  }
  return changes;
}
