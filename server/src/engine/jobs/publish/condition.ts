import { sourceTable } from '../../../catalog/model/target-names';
import { Failure } from '../../../protocol/failure';
import { bindFilter } from '../../../sql/bind-filter';
import { TARGET_DIALECT, type Filter } from '../../../sql/filter';
import { fieldsIn, findField } from '../../../sql/find-field';
import { firstError, parseFilter } from '../../../sql/parse-filter';
import { quoteName } from '../../../sql/quote';
import { isToken, tokenizeIn, withoutComments } from '../../../sql/tokens';
import type { ReadableTable } from '../../copies/readable-table';
import type { Parameters } from '../../read/parameters';
import { columnList } from '../../target/columns';

/** The built-in functions that run a query, or read a table, that is given to them as text. */
const READS_TABLES = /^"?(?:(?:query|table|cursor|schema|database)_to_xml\w*|ts_stat|ts_rewrite)"?$/i;

/** `--where`, with the values of its parameters. */
export interface Condition {
  filter: Filter;
  values: Map<string, string | string[]>;
}

/** Makes the checks that need no database, so that a slip costs no load. */
export function readCondition(text: string, parameters: Parameters, object: ReadableTable['object']): Condition {
  const filter = parseFilter(text, TARGET_DIALECT);
  const error = firstError(filter);
  if (error) throw new Failure(`--where can't be used. ${error.message}`);
  const values = new Map([...parameters.builtIn, ...parameters.chosenFor({ ...object, where: filter })]);
  const unset = filter.parameters.find(({ name }) => !values.has(name.toLowerCase()));
  if (unset)
    throw new Failure(`--where uses $${unset.name}, which has no value. Set it under "parameters" in the catalog.`);
  const names = object.fields.map(({ metadata }) => metadata.name);
  for (const reference of fieldsIn(filter, names)) {
    const name = findField(reference, names);
    if (object.fields.some(({ metadata, enabled }) => metadata.name === name && !enabled)) {
      throw new Failure(`--where names "${name}", which is disabled in ${object.name}. Filter on an enabled field.`);
    }
  }
  return { filter, values };
}

/** The condition, which has the source's names as every setting does, as SQL over the table's `columns`. */
export function bindCondition(
  { filter, values }: Condition,
  { object, columns, fields: names, withheld }: ReadableTable,
): string {
  const unknown = filter.fields.find((reference) => findField(reference, names) === undefined);
  if (unknown) {
    throw new Failure(`--where names "${unknown.name}", which ${object.name} lacks. Its fields: ${names.join(', ')}.`);
  }
  if (withheld.length > 0 && readsTables(filter)) {
    throw new Failure(
      `--where can't hold a subquery while the table of ${object.name} keeps a column that is not published ` +
        `(${withheld.join(', ')}). Do without it, or drop disabled columns with "tidemark load --purge-disabled --yes".`,
    );
  }
  const bound = bindFilter(filter, values, names);
  if (columns.every(({ name }, at) => name === names[at])) return bound;
  const row = `(select ${columnList(columns)}) as ${quoteName(sourceTable(object))} (${names.map(quoteName).join(', ')})`;
  return `(exists (select from ${row} where ${bound}))`;
}

function readsTables({ text }: Filter): boolean {
  const code = withoutComments(tokenizeIn(TARGET_DIALECT, text));
  return code.some(
    (token, index) =>
      isToken(token, 'select', 'table') || (READS_TABLES.test(token.text) && isToken(code[index + 1], '(')),
  );
}
