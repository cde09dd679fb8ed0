import { groupBy } from '../common/group-by';
import { hasNeverRun } from '../db/common/metadata';
import { ambiguousDate } from './checks/ambiguous-date';
import { caseCollision } from './checks/case-collision';
import { checkBatches } from './checks/check-batches';
import { checkNotifications } from './checks/check-notifications';
import { checkReplications } from './checks/check-replications';
import { checkWorkspaces } from './checks/check-workspaces';
import { connectorOptions } from './checks/connector-options';
import { deletesWithAppend } from './checks/deletes-with-append';
import { disabledField } from './checks/disabled-field';
import { duplicateEntry, duplicateKey } from './checks/duplicate-key';
import { Findings } from './checks/findings';
import { goneField } from './checks/gone-field';
import { idleExclusion } from './checks/idle-exclusion';
import { invalidConnection } from './checks/invalid-connection';
import { invalidValue } from './checks/invalid-value';
import { levelLocked, lockedDefault } from './checks/level-locked';
import { logUnfit } from './checks/log-unfit';
import { lookbackType } from './checks/lookback-type';
import { plainSecret, sourceMasks } from './checks/masks';
import { missingKey } from './checks/missing-key';
import { missingParameter } from './checks/missing-parameter';
import { missingWatermark, missingWatermarkByName } from './checks/missing-watermark';
import { movingFilter } from './checks/moving-filter';
import { noEffect } from './checks/no-effect';
import { noFields } from './checks/no-fields';
import { uncheckable, writtenChecks } from './checks/object-checks';
import { plainPassword } from './checks/plain-password';
import { checkQueries } from './checks/queries';
import { references } from './checks/references';
import { sqlSyntax } from './checks/sql-syntax';
import { fieldCollision, schemaCollision, tableCollision, viewCollision } from './checks/target-collision';
import { temporal } from './checks/temporal';
import { unknownConnection } from './checks/unknown-connection';
import { unknownField } from './checks/unknown-field';
import { unknownObject } from './checks/unknown-object';
import { subqueryNames } from './checks/unknown-sql-name';
import { unknownType } from './checks/unknown-type';
import { watermarkType } from './checks/watermark-type';
import type { Diagnostic, Scope } from './diagnostics/diagnostic';
import type { SourceMetadata } from './metadata/metadata';
import type { Analysis, Catalog, CatalogObject } from './model/model';
import { resolveReplication, type ResolvedReplication } from './replications/resolve-replication';
import { knownStaging } from './replications/staging';
import { BUILT_IN_PARAMETERS, catalogSchema } from './schema/schema';
import { resolveSource, type ResolvedSource } from './sources/resolve-source';
import type { UnchangedEntries } from './sources/unchanged-entries';
import { entryOf } from './yaml/tree';

const CATALOG_CHECKS = [
  duplicateKey,
  caseCollision,
  invalidConnection,
  unknownConnection,
  plainPassword,
  plainSecret,
  ambiguousDate,
  lockedDefault,
  temporal,
  checkNotifications,
];
const SOURCE_CHECKS = [
  schemaCollision,
  connectorOptions,
  noEffect,
  unknownObject,
  missingWatermarkByName,
  idleExclusion,
  unknownType,
  references,
];
/** For enabled objects only: nothing reads the others. */
const OBJECT_CHECKS = [
  unknownField,
  goneField,
  missingKey,
  deletesWithAppend,
  logUnfit,
  missingWatermark,
  watermarkType,
  lookbackType,
  disabledField,
  noFields,
  fieldCollision,
  movingFilter,
  uncheckable,
];

/** Needs `loadFilterParser` to have finished. */
export function analyseCatalog(
  catalog: Catalog,
  metadata: ReadonlyMap<string, SourceMetadata>,
  unchanged?: UnchangedEntries,
): Analysis {
  const sources = new Map<string, ResolvedSource>();
  const objects = new Map<string, CatalogObject[]>();
  for (const [name, source] of catalog.sources) {
    const origins = catalog.origins.sources.get(name);
    if (!origins) continue;
    const resolved = resolveSource(catalog, source, origins, metadata.get(name), unchanged);
    sources.set(name, resolved);
    if (resolved.metadata) objects.set(name, resolved.objects);
  }
  const replicated = new Map<string, ResolvedReplication>();
  for (const [name, place] of catalog.replications) {
    const origins = catalog.origins.replications.get(name);
    const staging = knownStaging(catalog, place, metadata, (source) => objects.get(source));
    if (origins) replicated.set(name, resolveReplication(catalog, place, origins, staging));
  }
  const replications = new Map([...replicated].map(([name, { replication }]) => [name, replication]));
  // With a file missing from the picture, the other checks would only report the consequences.
  const problems = [...catalog.documents.values()].flatMap(({ problem }) => problem ?? []);
  const kinds = new Map([...sources].map(([name, { kind }]) => [name, kind]));
  const known = { objects, kinds, replications };
  if (problems.length > 0) return { ...known, diagnostics: problems };
  const analysis = { ...known, diagnostics: runChecks(catalog, sources, replicated, known, unchanged) };
  unchanged?.remember(analysis);
  return analysis;
}

function runChecks(
  catalog: Catalog,
  sources: Map<string, ResolvedSource>,
  replications: Map<string, ResolvedReplication>,
  known: Omit<Analysis, 'diagnostics'>,
  unchanged: UnchangedEntries | undefined,
): Diagnostic[] {
  const findings = new Findings(sources, replications, unchanged?.values);
  for (const { root } of catalog.documents.values()) {
    if (root) invalidValue(catalogSchema, root, root, [], findings);
  }
  for (const check of CATALOG_CHECKS) check(catalog, findings);
  const parameters = new Set([...BUILT_IN_PARAMETERS, ...catalog.parameters.keys()].map((name) => name.toLowerCase()));
  for (const source of sources.values()) {
    for (const check of SOURCE_CHECKS) check(source, findings);
    duplicateEntry(catalog, source, findings);
    levelLocked(catalog, source, findings);
    sourceMasks(catalog, source, findings);
    checkFilters(source, parameters, findings);
    checkQueries(catalog, source, parameters, findings);
    writtenChecks(source, parameters, findings);
  }
  const objects = [...sources.values()].flatMap((source) => source.objects);
  for (const object of objects.filter(
    (it) => it.enabled && !hasNeverRun(it.metadata) && !unchanged?.needsNoCheck(it),
  )) {
    const metadata = sources.get(object.source.name)?.metadata;
    for (const check of OBJECT_CHECKS) check(object, findings, metadata);
  }
  tableCollision(catalog, objects, findings);
  viewCollision(objects, findings);
  checkReplications(catalog, [...replications.values()], objects, findings);
  checkWorkspaces(catalog, known, findings);
  checkBatches(catalog, known, findings);
  return findings.list();
}

/** A filter's syntax needs no metadata. A bad one blocks the objects that end up with it, not those that override it. */
function checkFilters(
  { source, origins, objects, metadata }: ResolvedSource,
  parameters: Set<string>,
  findings: Findings,
): void {
  const users = groupBy(objects, (object) => object.origins.settings.get('where')?.value);
  const layers = origins.layers.filter(({ value }) => !findings.sound.has(value));
  for (const node of new Set(layers.map((layer) => entryOf(layer.value, 'where')?.value))) {
    if (node?.kind !== 'scalar') continue;
    const scope = (): Scope => ({ source: source.name, objects: (users.get(node) ?? []).map(({ name }) => name) });
    sqlSyntax(node, scope, findings);
    missingParameter(node, parameters, scope, findings);
    if (metadata) subqueryNames(node, users.get(node) ?? [], metadata, scope, findings);
  }
}
