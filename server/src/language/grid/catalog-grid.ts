import { sourceObjectsIn, type Diagnostic } from '../../catalog/diagnostics/diagnostic';
import { showName } from '../../catalog/metadata/drift';
import type { SourceMetadata } from '../../catalog/metadata/metadata';
import type { Analysis, Catalog, CatalogObject } from '../../catalog/model/model';
import { deletesOf } from '../../catalog/model/strategies';
import { positionOf } from '../../catalog/yaml/positions';
import { addToGroup } from '../../common/group-by';
import type { CatalogGrid, ObjectRow, SettingCell } from '../../protocol/grid';
import { objectDrift } from './drift-mark';
import { settingCell } from './setting-cell';

/** The files cannot show what the target remembers. */
const DEFAULT_LEVEL = 'the default, unless the source was loaded at another level';

export function catalogGrid(
  catalog: Catalog,
  { objects, diagnostics, metadata }: Analysis & { metadata: ReadonlyMap<string, SourceMetadata> },
  metadataProblems: { source: string; message: string }[],
): CatalogGrid {
  const [problem] = [...catalog.documents.values()].flatMap((document) => document.problem ?? []);
  if (problem) {
    const broken = { file: problem.file, line: positionOf(catalog, problem).line, message: problem.message };
    return { rows: [], withoutMetadata: [], broken };
  }
  const byObject = new Map<string, Diagnostic[]>();
  for (const found of diagnostics) sourceObjectsIn(found.scope).forEach((name) => addToGroup(byObject, name, found));
  const general = diagnostics.filter(({ scope, severity }) => severity === 'error' && !scope.objects);
  const problemsOf = (object: CatalogObject): Diagnostic[] => [
    ...(byObject.get(object.name) ?? []),
    ...general.filter((found) => blocksSourceOf(object, found)),
  ];
  return {
    rows: [...objects.values()].flat().map((object) => ({
      ...objectRow(object, problemsOf(object)),
      drift: objectDrift(metadata.get(object.source.name), object),
    })),
    withoutMetadata: [...catalog.sources.keys()]
      .filter((source) => !objects.has(source))
      .map((source) => ({ source, problem: metadataProblems.find((it) => it.source === source)?.message })),
  };
}

function blocksSourceOf({ enabled, source }: CatalogObject, { scope }: Diagnostic): boolean {
  if (!enabled || (scope.parameter ?? scope.replication ?? scope.warehouse) !== undefined) return false;
  if ((scope.workspace ?? scope.template ?? scope.batch) !== undefined) return false;
  return (scope.source ?? source.name) === source.name && (scope.connection ?? source.connection) === source.connection;
}

export function objectLabel({ metadata }: CatalogObject): string {
  return showName(metadata);
}

function objectRow(object: CatalogObject, problems: Diagnostic[]): ObjectRow {
  const { metadata, fields, origins } = object;
  const cell = (key: string, fallback?: string): SettingCell | undefined =>
    settingCell(origins.settings.get(key), fallback);
  return {
    source: object.source.name,
    object: object.name,
    label: objectLabel(object),
    kind: metadata.kind,
    enabled: object.enabled,
    estimatedRows: metadata.estimatedRows,
    settings: {
      level: cell('level') ?? { text: object.level, inherited: object.levelIsDefault ? DEFAULT_LEVEL : 'the source' },
      mergeStrategy: cell('mergeStrategy', object.mergeStrategy),
      watermark: cell('watermark'),
      candidateKey: cell('candidateKey', object.key.join(', ')),
      where: cell('where'),
      deletes: cell('deletes', deletesOf(object, object.loadStrategy !== 'incremental')),
      loadStrategy: cell('loadStrategy', object.loadStrategy),
      loadGroup: cell('loadGroup'),
      variations: cell('variations'),
    },
    fields: { enabled: fields.filter(({ enabled }) => enabled).length, total: fields.length },
    options: [...origins.options].map(([name, origin]) => `${name}: ${settingCell(origin)?.text}`).join(', '),
    problems: problems.map(({ severity, message }) => ({ severity, message })),
  };
}
