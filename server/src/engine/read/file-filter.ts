import { isFileSet } from '../../catalog/model/strategies';
import { columnFor } from '../../catalog/model/target-names';
import { DatabaseFailure } from '../../db/common/database-failure';
import { Failure } from '../../protocol/failure';
import { SYSTEM_COLUMNS } from '../../sql/postgres-fields';
import { quoteName, quoteText } from '../../sql/quote';
import { withoutValues } from '../masks/source-errors';
import { columnList, columnOf, type Column } from '../target/columns';
import type { Script } from '../target/script';
import type { LoadPlan } from './plan';
import { convertedValues, STAGE } from './stage';

const NO_SUCH_OPERATOR_OR_FUNCTION = '42883';

/**
 * A file has no database to apply a condition, so the target does that, on the staged rows with the types that the
 * catalog gives them. Answers with the number of rows that went.
 */
export async function filterStagedFile(
  script: Script,
  plan: LoadPlan,
  incoming: Column[],
  from: string | undefined,
): Promise<number> {
  // A new file of a set is read whole, however old its rows are.
  const mark = from === undefined || isFileSet(plan.object) ? undefined : plan.watermark?.column;
  let removed = 0;
  if (mark) {
    const before = `${columnOf(undefined, mark)} < ${quoteText(from ?? '')}`;
    removed += await script.run(`delete from ${STAGE} where ${before}`);
  }
  if (plan.condition === undefined) return removed;

  const values = [
    ...convertedValues(plan, incoming, incoming),
    ...plan.filterFields.map(({ name }) => quoteName(columnFor(plan.object, name))),
  ];
  const fields = [...plan.columns.map(({ field }) => field), ...plan.filterFields];
  // Or `xmin`, said of a field `XMin`, would find the stage's system column.
  const respelt = [...SYSTEM_COLUMNS].flatMap((name) => {
    const value = values[fields.findIndex((field) => field.name.toLowerCase() === name)];
    return value === undefined || fields.some((field) => field.name === name) ? [] : { name, value };
  });
  const row = [...values, ...respelt.map(({ value }) => value)];
  const setZone = (zone: string): Promise<unknown> => script.ask(`select set_config('TimeZone', $1, true)`, [zone]);
  await setZone(plan.object.source.timezone ?? 'UTC');
  removed += await script
    .run(
      `delete from ${STAGE} as tidemark_staged
where not exists (select from (select ${row.join(', ')}) as ${quoteName(plan.object.metadata.name)} (${columnList([...fields, ...respelt])})
  where ${plan.condition})`,
    )
    .catch((error: unknown) =>
      explainMismatch(plan.filterFields.length > 0 ? withoutValues(error, plan.condition) : error),
    );
  await setZone('UTC');
  return removed;
}

function explainMismatch(error: unknown): never {
  if (!(error instanceof DatabaseFailure) || error.code !== NO_SUCH_OPERATOR_OR_FUNCTION) throw error;
  throw new Failure(
    `\`where\` does not fit the types of the file's fields (${error.message}). A field is text unless all its values are of one other type. Give it a \`type\` under \`fields\`, or compare it with a text in single quotes.`,
    { cause: error },
  );
}
