import {
  FoldingRangeKind,
  MarkupKind,
  SymbolKind,
  type Connection,
  type DocumentSymbol,
  type Location,
  type SymbolInformation,
} from 'vscode-languageserver';
import type { Place } from '../catalog/diagnostics/diagnostic';
import { hover } from '../language/hover/hover';
import { definitions, references } from '../language/names/navigation';
import { findSymbols, folds, outline, type OutlineSymbol } from '../language/outline';
import type { CatalogFolder } from './catalog-folder';
import type { Catalogs } from './catalogs';
import { locationOf } from './diagnostics';
import { onFile, type OpenFile } from './open-file';

const KINDS: Partial<Record<OutlineSymbol['kind'], SymbolKind>> = {
  section: SymbolKind.Namespace,
  setting: SymbolKind.Property,
  connection: SymbolKind.Interface,
  source: SymbolKind.Module,
  parameter: SymbolKind.Variable,
  object: SymbolKind.Struct,
  field: SymbolKind.Field,
  warehouse: SymbolKind.Class,
  replication: SymbolKind.Module,
  template: SymbolKind.TypeParameter,
  workspace: SymbolKind.Package,
  batch: SymbolKind.Event,
  step: SymbolKind.Function,
  stagingTable: SymbolKind.Struct,
};
const MAX_SYMBOLS = 1000;

export function serveNavigation(connection: Connection, catalogs: Catalogs): void {
  connection.onHover(
    onFile(catalogs, (file, { position }) => {
      const found = hover(file.snapshot.readable, file.cursor(position));
      return (
        found && { range: file.range(found.place), contents: { kind: MarkupKind.Markdown, value: found.markdown } }
      );
    }),
  );
  connection.onDefinition(
    onFile(catalogs, (file, { position }) =>
      locations(file, definitions(file.snapshot.readable.catalog, file.cursor(position))),
    ),
  );
  connection.onReferences(
    onFile(catalogs, (file, { position, context }) =>
      locations(file, references(file.snapshot.readable.catalog, file.cursor(position), context.includeDeclaration)),
    ),
  );
  connection.onDocumentSymbol(
    onFile(catalogs, (file) =>
      outline(file.snapshot.readable.catalog, file.name).map((symbol) => documentSymbol(file, symbol)),
    ),
  );
  connection.onFoldingRanges(
    onFile(catalogs, (file) =>
      folds(file.snapshot.readable.catalog, file.name).map((fold) => {
        const { start, end } = file.range(fold);
        return { startLine: start.line, endLine: end.line, kind: fold.comment ? FoldingRangeKind.Comment : undefined };
      }),
    ),
  );
  connection.onWorkspaceSymbol(async ({ query }) => {
    const found = await Promise.allSettled((await catalogs.all()).map((folder) => symbolsIn(folder, query)));
    return found.flatMap((it) => (it.status === 'fulfilled' ? it.value : []));
  });
}

function locations({ folder, snapshot }: OpenFile, places: Place[]): Location[] {
  return places.map((place) => locationOf(folder, snapshot, place));
}

function documentSymbol(file: OpenFile, { name, kind, place, extent, children }: OutlineSymbol): DocumentSymbol {
  return {
    name,
    kind: KINDS[kind] ?? SymbolKind.Key,
    range: file.range(extent),
    selectionRange: file.range(place),
    children: children.map((child) => documentSymbol(file, child)),
  };
}

async function symbolsIn(folder: CatalogFolder, query: string): Promise<SymbolInformation[]> {
  const snapshot = await folder.snapshot();
  return findSymbols(snapshot.readable.catalog, query)
    .slice(0, MAX_SYMBOLS)
    .map(({ name, kind, place, container }) => ({
      name,
      kind: KINDS[kind] ?? SymbolKind.Key,
      containerName: container,
      location: locationOf(folder.path, snapshot, place),
    }));
}
