/** What one replicated table's settings must satisfy. */
import { parseName, partText } from '../../common/name-pattern';
import type { FieldMetadata } from '../../db/common/metadata';
import type { Place } from '../diagnostics/diagnostic';
import { didYouMean, listed, ticked } from '../diagnostics/wording';
import { entryName } from '../metadata/names';
import type { ReplicatedTable } from '../model/replication';
import type { ResolvedTable } from '../replications/resolve-replication';
import type { Staging } from '../replications/staging';
import { EMPTY_FLAG, TABLE_KEYS } from '../schema/replication-schema';
import { readValue } from '../schema/values';
import { fieldsNamed } from '../sources/resolve-fields';
import { scalarsOf, valuePlace } from '../yaml/tree';
import type { Findings } from './findings';

const REQUIRED = {
  candidateKey: 'the fields that say which row a record changes',
  timestampField: 'the field that orders the records of a key',
  changeField: 'the field that tells an insert, an update and a delete apart',
};
const FIELD_SETTINGS = ['candidateKey', 'timestampField', 'sequenceField', 'changeField'];
const CHANGES = ['insert', 'update', 'delete'] as const;
const UNORDERED = /^(?:json|jsonpath|xml|point|line|lseg|box|path|polygon|circle|xid|cid)(?:\[\])*$/;

export function isOrdered({ targetType }: FieldMetadata): boolean {
  return !UNORDERED.test(targetType);
}

export function unknownStagingTable(resolved: ResolvedTable, staging: Staging, findings: Findings): void {
  const { table, key, matches } = resolved;
  const { schema, name } = table.staging;
  const labels = (tables: Staging['tables']): string[] => tables.map((it) => entryName({ name: it.name }));
  if (matches.length > 1) {
    const choices = labels(matches);
    const message = `${ticked(key.text)} fits ${listed(choices.map(ticked))}. Spell one exactly.`;
    return findings.forTable(table, 'ambiguous-name', key, () => message, { facts: { choices } });
  }
  const written = parseName(key.text)?.at(-2);
  if (written && partText(written).toLowerCase() !== schema.toLowerCase()) {
    const message = `This replication's staging tables are in ${ticked(schema)}. Leave the schema out, or set \`schema\`.`;
    return findings.forTable(table, 'unknown-object', key, () => message);
  }
  if (table.metadata || !staging.complete || !table.enabled) return;
  const choices = labels(staging.tables);
  const remedy = didYouMean(name, choices, 'Fix the name, or run `tidemark extract` if the table is new.');
  const message = `There is no staging table ${ticked(name)} in ${ticked(schema)}. ${remedy}`;
  findings.forTable(table, 'unknown-object', key, () => message, { facts: { choices } });
}

export function missingSetting({ table, key, settings }: ResolvedTable, findings: Findings): void {
  for (const [name, meaning] of Object.entries(REQUIRED)) {
    if (settings.has(name)) continue;
    const phrase = (tables: string): string => `${tables} has no ${ticked(name)}. Set it to ${meaning}.`;
    findings.forTable(table, name === 'candidateKey' ? 'missing-key' : 'missing-setting', key, phrase, {
      facts: { name },
    });
  }
}

export function stagingFields({ table, settings }: ResolvedTable, findings: Findings): void {
  const fields = table.metadata?.fields;
  if (!fields) return;
  for (const setting of FIELD_SETTINGS) {
    for (const node of scalarsOf(settings.get(setting)?.value).filter(({ text }) => text.trim() !== '')) {
      const found = fieldsNamed(node.text, fields);
      const [field] = found;
      if (!field || found.length > 1) reportField(table, node.text, node, found, findings);
      else if (setting !== 'changeField' && !isOrdered(field)) {
        const phrase = (tables: string): string =>
          `${ticked(field.name)} of ${tables} is ${field.type}, whose values have no order. Choose another field for ${ticked(setting)}.`;
        findings.forTable(table, 'unordered-type', node, phrase, { facts: { name: setting } });
      }
    }
  }
}

function reportField(
  table: ReplicatedTable,
  name: string,
  at: Place,
  found: FieldMetadata[],
  findings: Findings,
): void {
  const choices = (found.length > 0 ? found : (table.metadata?.fields ?? [])).map((field) => field.name);
  const remedy = didYouMean(name, choices, 'Fix the name, or run `tidemark extract` if the field is new.');
  const phrase = (tables: string): string =>
    found.length > 0
      ? `${ticked(name)} fits ${listed(choices.map(ticked))} in ${tables}. Spell one exactly.`
      : `There is no field ${ticked(name)} in ${tables}. ${remedy}`;
  const code = found.length > 0 ? 'ambiguous-name' : 'unknown-field';
  findings.forTable(table, code, at, phrase, { facts: { name, choices } });
}

export function flagOverlap({ table, key, settings }: ResolvedTable, findings: Findings): void {
  const written = (change: (typeof CHANGES)[number]): Place | undefined => {
    const entry = settings.get(`${change}Flag`);
    return entry && valuePlace(entry);
  };
  // A flag that is not valid has fallen back on its default, which is not what the catalog meant.
  const valid = CHANGES.filter(
    (change) => !written(change) || readValue(TABLE_KEYS.insertFlag, settings.get(`${change}Flag`)?.value),
  );
  for (const flag of new Set(valid.flatMap((change) => table.flags[change]))) {
    const changes = valid.filter((change) => table.flags[change].includes(flag));
    const blankDelete = flag === '' && changes.includes('delete');
    if (changes.length < 2 && !blankDelete) continue;
    const keys = changes.map((change) => `\`${change}Flag\`${written(change) ? '' : ' (by default)'}`);
    const message = blankDelete
      ? `${ticked(EMPTY_FLAG)} can't be a delete flag: a record that lacks its flag would delete a row. Take it out.`
      : `${ticked(flag || EMPTY_FLAG)} is in ${listed(keys)}. A flag stands for one kind of change, so keep it in one.`;
    findings.forTable(table, 'flag-overlap', changes.map(written).findLast(Boolean) ?? key, () => message);
  }
}
