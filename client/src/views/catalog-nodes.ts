import type { LanguageServer } from '../catalogs/language-server';
import type { CatalogNode } from '../common/subject';
import { groupsOf, type GroupNode } from './catalog-groups';

export type TreeNode = CatalogNode | GroupNode;

export async function childrenOf(server: LanguageServer, node?: TreeNode): Promise<TreeNode[]> {
  if (!node) return (await server.catalogs()).map((catalog) => ({ kind: 'catalog', folder: catalog.folder, catalog }));
  if ('section' in node) return 'members' in node ? node.members : [];
  const { folder } = node;
  switch (node.kind) {
    case 'catalog':
      return [
        ...node.catalog.sources.map((source): TreeNode => ({ kind: 'source', folder, source })),
        ...groupsOf(node.catalog),
      ];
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
