import type { CatalogObject, CatalogSource } from '../../catalog/model/model';
import {
  declaredFileSets,
  declaredParts,
  exposureOf,
  fieldsSignature,
  resolveFileObjects,
  untypedFields,
  withheldFields,
} from '../../catalog/sources/file-settings';
import { fieldsNamed, resolveFields } from '../../catalog/sources/resolve-fields';
import { settingOf } from '../../catalog/sources/resolve-object';
import { selectObjects } from '../../catalog/sources/selectors';
import { filtersOf } from '../../catalog/workspaces/workspace-history';
import { maskNames } from '../../catalog/workspaces/workspace-masks';
import type { Endpoint } from '../../db/common/connector';
import type { ObjectMetadata } from '../../db/common/metadata';
import { leadsTo } from '../../db/common/same-database';
import { objectKey, type Description, type FileCatalog, type FileSettings } from '../../db/common/source';
import { capabilitiesOf, isSamePlace } from '../../db/registry';
import type { Connections } from '../runtime/connections';
import type { Project } from '../runtime/project';
import { LOADED_AT } from '../target/columns';
import { withQueries } from './described-queries';
import type { Parameters } from './parameters';

/** A source's structure as it is right now. */
export interface SchemaSnapshot extends Description {
  endpoint: Endpoint;
  identity: string;
}

/** Answers with the cursor that the object's last load stored, or with the types that it inferred. */
export type LastCursor = (object: CatalogObject, part: 'cursor' | 'inferred') => Promise<string | undefined>;

export interface SnapshotOptions {
  /** For query objects. */
  parameters?: Parameters;
  lastCursor?: LastCursor;
}

/**
 * A source that must be scanned passes over the objects that `selectors` do not ask for, and over the files that are as
 * `lastCursor` has them.
 */
export async function snapshotSchema(
  project: Project,
  source: CatalogSource,
  connections: Connections,
  selectors: string[] = [],
  { parameters, lastCursor }: SnapshotOptions = {},
): Promise<SchemaSnapshot> {
  project.refuseErrors((about) => about.source === source.name && about.objects === undefined);
  const endpoint = project.endpoint(source.connection);
  const isScanned = capabilitiesOf(endpoint).infersTypes;
  const snapshot = await connections.inspect(endpoint, async (opened) => {
    const described = await opened.describe(
      isScanned ? fileCatalog(project, source, selectors, lastCursor) : undefined,
    );
    const whole = await withQueries(described, opened, { project, source, selectors }, parameters);
    return { ...whole, identity: await opened.identity(), endpoint };
  });
  // Otherwise "*" would take up the copies that the last load made, and load them onto themselves.
  const isCopy = (object: ObjectMetadata): boolean =>
    object.schema === source.schema && object.fields.some((field) => field.name === LOADED_AT);
  if (!snapshot.metadata.objects.some(isCopy) || !(await isTargetToo(project, snapshot, connections))) return snapshot;
  return {
    ...snapshot,
    metadata: { ...snapshot.metadata, objects: snapshot.metadata.objects.filter((o) => !isCopy(o)) },
  };
}

function fileCatalog(
  { catalog, saved }: Project,
  source: CatalogSource,
  selectors: string[],
  lastCursor?: LastCursor,
): FileCatalog {
  const savedObjects = saved.metadata.get(source.name)?.objects ?? [];
  const savedFields = new Map(savedObjects.map((object) => [objectKey(object), object.fields]));
  const masked = maskNames(filtersOf(catalog).masks).map(({ field }) => field);
  const settingsOf = ({ metadata, enabled, options, origins }: CatalogObject): FileSettings => ({
    enabled,
    options,
    saved: savedFields.get(objectKey(metadata)),
    declaredTypes: (names) =>
      new Map(
        resolveFields(untypedFields(names), origins.fields).flatMap(({ metadata: { name }, type }) =>
          type === undefined ? [] : [[name, type] as const],
        ),
      ),
    withheld: withheldFields(origins.fields, masked),
    signature: fieldsSignature(origins.fields, masked),
    exposure: (names) => exposureOf(origins.fields, names),
    watermark: (names) => fieldsNamed(settingOf(origins, 'watermark') ?? '', untypedFields(names))[0]?.name,
  });
  return {
    sets: declaredFileSets(catalog, source),
    namesIn: (schema) => [
      ...new Set([
        ...savedObjects.filter((object) => object.schema === schema).map(({ name }) => name),
        ...declaredParts(catalog, source, schema),
      ]),
    ],
    settings: (names) => {
      const objects = resolveFileObjects(catalog, source, names);
      // A first metadata file is written from this snapshot, so it needs every object.
      const isNarrowed = selectors.length > 0 && saved.metadata.has(source.name);
      const wanted = new Set(isNarrowed ? selectors.flatMap((it) => selectObjects(objects, it)) : objects);
      return new Map(
        objects.map((object) => [
          objectKey(object.metadata),
          {
            ...settingsOf(object),
            lastCursor: lastCursor && (() => lastCursor(object, 'cursor')),
            lastInferred: lastCursor && (() => lastCursor(object, 'inferred')),
            holdsDrift: source.drift === 'hold',
            enabled: object.enabled && wanted.has(object),
          },
        ]),
      );
    },
  };
}

async function isTargetToo(project: Project, snapshot: SchemaSnapshot, connections: Connections): Promise<boolean> {
  try {
    const target = project.target();
    if (isSamePlace(target, snapshot.endpoint)) return true;
    // The source may be the target's pooler or standby.
    if (capabilitiesOf(target).singleSession || !snapshot.server) return false;
    return await connections.targets.use(target, (session) => leadsTo(session, snapshot));
  } catch {
    // Extraction does not need a target that works.
    return false;
  }
}
