import { capabilitiesOf } from '../../db/registry';
import type { CatalogObject } from '../model/model';
import { defaultKey } from '../model/strategies';
import { mayBeManaged } from '../sources/levels';
import { placeFor, type Findings } from './findings';

const OTHERWISE = '`loadStrategy: full` or `incremental`';
const KINDS = { view: 'a view', materializedView: 'a materialized view', query: 'a query', file: 'a file' };

export function logUnfit(object: CatalogObject, findings: Findings): void {
  if (object.loadStrategy !== 'log' || !mayBeManaged(object)) return;
  const kind = findings.kindOf({ source: object.source.name });
  const why =
    kind !== undefined && !capabilitiesOf({ kind }).hasLog
      ? `this kind of source has no log to read. Use ${OTHERWISE}.`
      : whyUnfit(object);
  if (why === undefined) return;
  const phrase = (objects: string): string => `\`loadStrategy: log\` can't load ${objects}: ${why}`;
  findings.forObject(object, 'log-unfit', placeFor(object, 'loadStrategy'), phrase);
}

function whyUnfit({ metadata, key, fields, origins }: CatalogObject): string | undefined {
  if (metadata.kind !== 'table')
    return `the log has only the changes of tables, and not those of ${KINDS[metadata.kind]}. Use ${OTHERWISE}.`;
  if (defaultKey(metadata).length === 0)
    return `the log names a row by its key, and there is none. Add a primary key in the source, or use ${OTHERWISE}.`;
  if (key.length === 0)
    return origins.settings.has('candidateKey')
      ? undefined
      : `a field of the key is disabled. Enable it, or use ${OTHERWISE}.`;
  const parts = fields.filter((field) => key.includes(field.metadata.name));
  const isUnique = [metadata.primaryKey ?? [], ...(metadata.uniqueKeys ?? [])].some(
    (names) => names.length > 0 && names.every((name) => key.includes(name)),
  );
  // A date in MySQL's primary key shows as nullable, for the sake of zero dates.
  const mayBeNull = (field: (typeof parts)[number]): boolean =>
    field.metadata.nullable && !metadata.primaryKey?.includes(field.metadata.name);
  if (!isUnique || parts.some(mayBeNull))
    return `the source does not keep the \`candidateKey\` unique and never NULL. Remove that key, or use ${OTHERWISE}.`;
  if (parts.some(({ type }) => type !== undefined))
    return `a field of the key has a \`type\`, so the log's keys are not the table's. Remove it, or use ${OTHERWISE}.`;
  return undefined;
}
