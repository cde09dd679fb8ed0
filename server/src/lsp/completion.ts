import {
  CompletionItemKind,
  type CompletionItem,
  type CompletionList,
  type CompletionParams,
  type Connection,
} from 'vscode-languageserver';
import { complete, type Completion } from '../language/completion/complete';
import type { Catalogs } from './catalogs';
import { onFile, type OpenFile } from './open-file';

const KINDS: Record<Completion['kind'], CompletionItemKind> = {
  key: CompletionItemKind.Property,
  value: CompletionItemKind.EnumMember,
  name: CompletionItemKind.Reference,
  object: CompletionItemKind.Struct,
  field: CompletionItemKind.Field,
  parameter: CompletionItemKind.Variable,
};

export function serveCompletion(connection: Connection, catalogs: Catalogs): void {
  connection.onCompletion(onFile(catalogs, completionList));
}

function completionList(file: OpenFile, { position, context }: CompletionParams): CompletionList | null {
  const cursor = file.cursor(position);
  // A space opens the list after a key, and not between the words of a filter.
  if (context?.triggerCharacter === ' ' && file.text.getText().charAt(cursor.offset - 2) !== ':') return null;
  const files = [...file.snapshot.texts].map(([name, text]) => ({ name, text: text.getText() }));
  const { items, incomplete } = complete(files, file.snapshot.metadata, cursor);
  return {
    isIncomplete: incomplete,
    items: items.map(({ kind, edit, ...shown }, rank): CompletionItem => ({
      ...shown,
      kind: KINDS[kind],
      sortText: String(rank).padStart(4, '0'),
      textEdit: { range: file.range(edit), newText: edit.text },
    })),
  };
}
