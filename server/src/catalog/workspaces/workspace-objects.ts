/** Which source objects a workspace chooses, and which of its tables a name means. */
import { globMatches, isGlob, parseName, type NamePart } from '../../common/name-pattern';
import { didYouMean, listed, ticked } from '../diagnostics/wording';
import { entryName } from '../metadata/names';
import { ObjectIndex } from '../metadata/object-index';
import type { Analysis, CatalogObject, WorkspaceTable } from '../model/model';
import { sourceTable } from '../model/target-names';
import type { Workspace } from '../model/workspace';
import type { WorkspaceProblem } from './workspace-problem';

/** A disabled object is among them, as skipped, only where it is named exactly. */
export function chosenTables(
  workspace: Pick<Workspace, 'schemas'>,
  objects: Analysis['objects'],
  problems: WorkspaceProblem[],
): WorkspaceTable[] {
  return [...workspace.schemas].flatMap(([schema, sources]) =>
    [...sources].flatMap(([source, names]) => {
      const all = objects.get(source);
      if (!all) return [];
      const index = new ObjectIndex(
        all.map((object) => ({ schema: object.metadata.schema, name: object.metadata.name, object })),
      );
      const chosen = names.flatMap((text) => {
        const found = index.find(parseName(text) ?? []).map(({ object }) => object);
        const { taken, problem } = choose(text, source, found, all);
        if (problem) problems.push({ ...problem, subject: { kind: 'object', text, schema, source } });
        return taken;
      });
      return [...new Set(chosen)].map((object) => ({
        schema,
        table: sourceTable(object),
        object,
        filters: [],
        hints: { source: [], target: [] },
        ...(object.enabled ? {} : { skipped: 'it is disabled' }),
      }));
    }),
  );
}

interface Choice {
  taken: CatalogObject[];
  problem?: Omit<WorkspaceProblem, 'subject'>;
}

function choose(text: string, source: string, found: CatalogObject[], all: CatalogObject[]): Choice {
  const parts = parseName(text) ?? [];
  const enabled = found.filter((object) => object.enabled);
  if (parts.some(isGlob)) {
    if (enabled.length > 0) return { taken: enabled };
    const message = `No enabled object of ${source} matches ${ticked(text)}. Fix the glob, or enable its objects.`;
    return { taken: [], problem: { code: 'unknown-object', severity: 'warning', message } };
  }
  if (enabled.length === 1) return { taken: enabled };
  if (found.length === 1) {
    const message = `${ticked(text)} is disabled in ${source}, so it is skipped. Enable it under the source's \`objects\`.`;
    return { taken: found, problem: { code: 'disabled-object', severity: 'warning', message } };
  }
  if (found.length > 1) {
    const choices = found.map(({ metadata }) => entryName(metadata));
    const message = `${ticked(text)} fits ${listed(choices)}. Write the full name of one.`;
    return { taken: [], problem: { code: 'ambiguous-name', severity: 'error', message, facts: { choices } } };
  }
  const choices = all.map(({ metadata }) => entryName(parts.length > 1 ? metadata : { name: metadata.name }));
  const remedy = didYouMean(text, choices, `If it is new, run \`tidemark extract ${source}\`.`);
  const message = `${source} has no object ${ticked(text)}. ${remedy}`;
  return { taken: [], problem: { code: 'unknown-object', severity: 'error', message, facts: { name: text, choices } } };
}

/** Letter case is ignored. So is a schema or source before the name, unless it tells tables of that name apart. */
export function tablesNamed(text: string, tables: WorkspaceTable[]): WorkspaceTable[] {
  return tablesMatching(parseName(text) ?? [], tables);
}

export function tablesMatching(dotted: NamePart[], tables: WorkspaceTable[]): WorkspaceTable[] {
  const [parts, name] = [dotted.slice(0, -1), dotted.at(-1)];
  if (!name) return [];
  const alike = tables.filter(
    ({ table, object }) => globMatches(name, table) || globMatches(name, object.metadata.name),
  );
  const qualified = alike.filter(({ schema, object }) =>
    parts.every((part) =>
      [schema, object.source.name, object.metadata.schema ?? ''].some((it) => globMatches(part, it)),
    ),
  );
  return qualified.length > 0 || isGlob(name) ? qualified : alike;
}
