/** Gives a sandbox the source's enums, and `citext`. */
import { DatabaseFailure } from '../../../../db/common/database-failure';
import type { Session } from '../../../../db/common/session';
import type { OwnType } from '../../../../db/common/structure';
import { qualifiedName, quoteText } from '../../../../sql/quote';
import { inspectTable } from '../../../target/inspect-table';
import { attempt, type Script } from '../../../target/script';
import type { TableDesign } from './design';

const LABELS = `select enumlabel as label from pg_enum join pg_type t on t.oid = enumtypid
  join pg_namespace n on n.oid = typnamespace where nspname = $1 and typname = $2`;
const ENUM = `select t.oid::regtype as type from pg_type t join pg_namespace n on n.oid = typnamespace
  where nspname = $1 and typname = $2 and typtype = 'e'`;
const CITEXT = `select t.oid::regtype as type from pg_type t join pg_extension on extnamespace = typnamespace
  where extname = 'citext' and typname = 'citext'`;
const MAY_INSTALL = `select from pg_available_extensions, pg_namespace
  where name = 'citext' and nspname = 'public' and has_database_privilege(current_database(), 'create')`;

/** A label can't be used in the transaction that adds it, so call this before that begins. A login that may not is passed over. */
export async function addNewLabels(session: Session, schema: string, types: OwnType[]): Promise<void> {
  for (const { name, labels = [] } of new Map(types.map((type) => [type.name, type])).values()) {
    const present = new Set((await session.query(LABELS, [schema, name])).rows.map(({ label }) => label));
    for (const [at, label] of present.size > 0 ? labels.entries() : []) {
      if (present.has(label)) continue;
      const next = labels.slice(at).find((it) => present.has(it));
      const place = next === undefined ? '' : ` before ${quoteText(next)}`;
      await session
        .query(`alter type ${qualifiedName(schema, name)} add value if not exists ${quoteText(label)}${place}`)
        .catch(passOver);
    }
  }
}

function passOver(error: unknown): void {
  if (!(error instanceof DatabaseFailure && error.code === '42501')) throw error;
}

/** Changes the design's types and expressions to those of the sandbox. A column that is there as text stays so. */
export async function useOwnTypes(script: Script, design: TableDesign): Promise<void> {
  if (!design.columns.some(({ ownType }) => ownType)) return;
  const present = (await inspectTable(script.session, { schema: design.schema, table: design.name }))?.columns ?? [];
  const spellings = new Map<string, string>();
  for (const column of design.columns) {
    const { ownType, name } = column;
    if (!ownType) continue;
    const element = await typeIn(script, design.schema, ownType);
    const type = element && `${element}${ownType.isArray ? '[]' : ''}`;
    if (element && type && present.every((it) => it.name !== name || it.type === type)) {
      column.type = type;
      spellings.set(`::${ownType.qualified}`, `::${element}`);
    } else {
      column.ownType = undefined;
      design.others.push(`the type ${ownType.name} of "${name}"`);
    }
  }
  const respell = (text: string): string =>
    text.replace(/'(?:[^']|'')*'|::(?:"(?:[^"]|"")*"|[\p{L}\d_$.])+/gu, (token) => spellings.get(token) ?? token);
  design.definitions = design.definitions.map((it) => ({ ...it, text: respell(it.text) }));
  for (const column of design.columns) {
    column.generated &&= { ...column.generated, expression: respell(column.generated.expression) };
  }
}

/** A sentence for each column that its mask has made text. */
export function maskedEnums({ columns }: TableDesign): string[] {
  return columns.flatMap(({ name, maskedEnum }) =>
    maskedEnum === undefined
      ? []
      : `"${name}" is text and not the enum ${maskedEnum}, as its mask gives values that are no labels of that. ` +
        'To keep the enum, mask it with "blank", or with a label as in "{ value: x }".',
  );
}

/** Makes the type if it can, and answers with its name. An enum that lacks a label would reject rows. */
async function typeIn(script: Script, schema: string, { name, labels }: OwnType): Promise<string | undefined> {
  if (!labels) {
    if (!(await script.ask(CITEXT)) && (await script.ask(MAY_INSTALL)))
      await attempt(script, 'create extension citext schema public');
    return (await script.ask(CITEXT))?.type ?? undefined;
  }
  if (!(await script.ask(ENUM, [schema, name]))) {
    await attempt(script, `create type ${qualifiedName(schema, name)} as enum (${labels.map(quoteText).join(', ')})`);
  }
  const present = new Set((await script.session.query(LABELS, [schema, name])).rows.map(({ label }) => label));
  return labels.every((label) => present.has(label))
    ? ((await script.ask(ENUM, [schema, name]))?.type ?? undefined)
    : undefined;
}
