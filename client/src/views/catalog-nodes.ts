import type { CatalogSummary, FieldSummary, ObjectSummary, SourceSummary } from '../../../server/src/protocol/catalogs';
import type { LanguageServer } from '../catalogs/language-server';

export type CatalogNode =
  | { kind: 'catalog'; folder: string; catalog: CatalogSummary }
  | { kind: 'source'; folder: string; source: SourceSummary }
  | { kind: 'object'; folder: string; source: SourceSummary; object: ObjectSummary }
  | { kind: 'field'; folder: string; source: SourceSummary; object: ObjectSummary; field: FieldSummary };

export function isCatalogNode(value: unknown): value is CatalogNode {
  return typeof value === 'object' && value !== null && 'kind' in value && 'folder' in value;
}

export async function childrenOf(server: LanguageServer, node?: CatalogNode): Promise<CatalogNode[]> {
  if (!node) return (await server.catalogs()).map((catalog) => ({ kind: 'catalog', folder: catalog.folder, catalog }));
  const { folder } = node;
  switch (node.kind) {
    case 'catalog':
      return node.catalog.sources.map((source) => ({ kind: 'source', folder, source }));
    case 'source': {
      const objects = await server.request('tidemark/objects', { folder, source: node.source.name });
      return objects.map((object) => ({ ...node, kind: 'object', object }));
    }
    case 'object': {
      const params = { folder, source: node.source.name, object: node.object.name };
      return (await server.request('tidemark/fields', params)).map((field) => ({ ...node, kind: 'field', field }));
    }
    case 'field':
      return [];
  }
}
