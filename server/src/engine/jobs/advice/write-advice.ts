import { analyseCatalog } from '../../../catalog/analyse-catalog';
import { sourceObjectsIn } from '../../../catalog/diagnostics/diagnostic';
import type { Analysis } from '../../../catalog/model/model';
import { parseCatalog } from '../../../catalog/parse-catalog';
import type { CatalogChange } from '../../../protocol/edits';
import { Failure } from '../../../protocol/failure';
import { planCatalogEdit } from '../../runtime/edit-catalog';
import type { Project } from '../../runtime/project';

/** Answers with the files that changed. Advice is from the live source, and `check` goes by the metadata file. */
export async function writeAdvice(project: Project, live: Analysis, changes: CatalogChange[]): Promise<string[]> {
  if (changes.length === 0) return [];
  const edit = await planCatalogEdit(project, live, changes);
  const texts = new Map(edit.files.map(({ name, text }) => [name, text]));
  const files = [...project.catalog.documents].map(([name, { text }]) => ({ name, text: texts.get(name) ?? text }));
  const known = new Set(errorsOf(project.analysis).map(({ id }) => id));
  const fresh = errorsOf(analyseCatalog(parseCatalog(files), project.saved.metadata)).find(({ id }) => !known.has(id));
  if (!fresh) {
    await edit.write();
    return [...texts.keys()];
  }
  const { message, source } = fresh;
  throw new Failure(`Nothing was written, as the advice does not fit the metadata file: ${message}`, {
    detail: source === undefined ? undefined : { code: 'extract-needed', source },
  });
}

/** One for each object that an error is about, since a message names them all. */
function errorsOf({ diagnostics }: Analysis): { id: string; message: string; source?: string }[] {
  return diagnostics
    .filter(({ severity }) => severity === 'error')
    .flatMap(({ code, message, scope }) => {
      const objects = sourceObjectsIn(scope);
      return (objects.length > 0 ? objects : [message]).map((it) => ({
        id: `${code} ${it}`,
        message,
        source: scope.source,
      }));
    });
}
