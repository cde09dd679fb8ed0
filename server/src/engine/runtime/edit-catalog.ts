import path from 'node:path';
import type { Analysis } from '../../catalog/model/model';
import type { CatalogFile } from '../../catalog/yaml/tree';
import { groupBy } from '../../common/group-by';
import { prepareRewrite } from '../../folder/rewrite-file';
import { applied, planEdits } from '../../language/edits/plan-edits';
import type { CatalogChange } from '../../protocol/edits';
import type { Project } from './project';

/** Fails at once where a change can't be made or a file can't be written, so before a job has touched the target. */
export async function planCatalogEdit(
  project: Project,
  analysis: Pick<Analysis, 'objects'>,
  changes: CatalogChange[],
): Promise<{ files: CatalogFile[]; write(): Promise<void> }> {
  const { catalog, folder } = project;
  const files = [...groupBy(planEdits(catalog, analysis, changes), ({ file }) => file)].map(([name, edits]) => {
    const before = catalog.documents.get(name)?.text ?? '';
    return { name, file: path.join(folder, name), before, after: applied(before, edits) };
  });
  const prepare = (): Promise<(() => Promise<void>)[]> =>
    Promise.all(files.map(({ file, before, after }) => prepareRewrite(file, before, after)));
  await prepare();
  return {
    files: files.map(({ name, after }) => ({ name, text: after })),
    async write(): Promise<void> {
      for (const rewrite of await prepare()) await rewrite();
    },
  };
}
