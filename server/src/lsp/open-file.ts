import { basename, dirname } from 'node:path';
import type { Position, Range, TextDocumentIdentifier } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Cursor } from '../language/sites';
import type { Span } from '../sql/filter';
import type { Snapshot } from './catalog-folder';
import type { Catalogs } from './catalogs';
import { pathOf } from './paths';

/** The file that a request is about, within its catalog. */
export class OpenFile {
  constructor(
    readonly folder: string,
    readonly name: string,
    readonly snapshot: Snapshot,
    readonly text: TextDocument,
  ) {}

  cursor(position: Position): Cursor {
    return { file: this.name, offset: this.text.offsetAt(position) };
  }

  range({ start, end }: Span): Range {
    return { start: this.text.positionAt(start), end: this.text.positionAt(end) };
  }
}

/** Makes a request's handler, which answers null for a file of no catalog. */
export function onFile<P extends { textDocument: TextDocumentIdentifier }, R>(
  catalogs: Catalogs,
  answer: (file: OpenFile, params: P) => R | Promise<R>,
): (params: P) => Promise<R | null> {
  return async (params) => {
    const path = pathOf(params.textDocument.uri);
    if (!path) return null;
    // Publishing its diagnostics says why a catalog can't be read.
    const snapshot = await catalogs
      .get(dirname(path))
      ?.snapshot()
      .catch(() => undefined);
    const text = snapshot?.texts.get(basename(path));
    return snapshot && text ? answer(new OpenFile(dirname(path), basename(path), snapshot, text), params) : null;
  };
}
