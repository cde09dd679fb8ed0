import { maskText } from '../../../catalog/model/masks';
import { keepsVersions } from '../../../catalog/model/strategies';
import { sourceColumn } from '../../../catalog/model/target-names';
import { hintComment } from '../../../db/common/hints';
import type { Session } from '../../../db/common/session';
import type { Reading, ReadRequest, Source } from '../../../db/common/source';
import { keysCondition } from '../../../db/postgres/common/read-statement';
import { applyHints, runPrescript } from '../../../db/postgres/common/tuning';
import { quoteName } from '../../../sql/quote';
import type { ReadableTable } from '../../copies/readable-table';
import { withSpooledRows } from '../../read/spool';
import type { Feed } from './plan-feeds';

export type RowReader = Pick<Source, 'read'>;

/** The feed with the columns and types of its loaded copy, which has no file behind it and nothing left to convert. */
export function fromLoadedCopy(feed: Feed, copy: ReadableTable): Feed {
  const planned = new Map(feed.plan.columns.map((column) => [column.name, column]));
  const columns = copy.columns.map(({ name: stored, type }, at) => {
    const own = copy.fields[at] ?? stored;
    const name = sourceColumn(own);
    // A load can have brought a field that the metadata file does not list yet.
    const { field, comment } = planned.get(name) ?? { field: { type, nullable: true }, comment: undefined };
    return { name, comment, field: { ...field, name: own, type, targetType: type } };
  });
  const object = { ...feed.object, metadata: { ...feed.object.metadata, kind: 'table' as const } };
  // The copy has its object's own masks already.
  const stored = new Map(copy.object.fields.map(({ metadata, mask }) => [metadata.name, maskText(mask)]));
  const maskers = object.fields.flatMap(({ metadata: { name }, mask }) => {
    const masker = feed.plan.maskers.get(name);
    return masker && maskText(mask) !== stored.get(name) ? [[name, masker] as const] : [];
  });
  const copied = {
    ...feed,
    copy,
    plan: { ...feed.plan, object, columns, maskers: new Map(maskers), filterFields: [] },
  };
  return keepsVersions(object.mergeStrategy) ? asHistory(copied) : copied;
}

/** An appended copy has each version of a row, and NULL where a field came later. So its keys become plain indexes. */
function asHistory(feed: Feed): Feed {
  const { primaryKey, uniqueKeys = [], ...metadata } = feed.object.metadata;
  const keys = primaryKey ? [primaryKey, ...uniqueKeys] : uniqueKeys;
  const fields = metadata.fields.map((field) => ({ ...field, nullable: true }));
  const structures = feed.structures.map((it) =>
    it.schema === metadata.schema && it.name === metadata.name ? { ...it, indexes: [...keys, ...it.indexes] } : it,
  );
  return { ...feed, object: { ...feed.object, metadata: { ...metadata, fields } }, structures };
}

/** Runs `work` on one snapshot of the copies. `work` writes in another session, or else in an embedded database's only one. */
export function withCopiesSnapshot<T>(
  session: Session,
  copies: ReadableTable[],
  isSandboxSession: boolean,
  work: () => Promise<T>,
): Promise<T> {
  if (isSandboxSession) return work();
  const inSnapshot = async (): Promise<T> => {
    await session.query('set transaction isolation level repeatable read, read only');
    await session.query(`lock table ${copies.map(({ table }) => table).join(', ')} in access share mode`);
    await session.query('select');
    return work();
  };
  return session.transaction(inSnapshot, { rollBack: true });
}

/** Reads one loaded copy, inside `withCopiesSnapshot`. Its settings and its prescript's end with the read. */
export function copyReader(session: Session, copy: ReadableTable, prescript: string | undefined): RowReader {
  const run = (sql: string): Promise<unknown> => session.query(sql);
  return {
    read<T>(
      { fields, condition: filter, keys, hints, timezone }: ReadRequest,
      consume: (reading: Reading) => Promise<T>,
    ): Promise<T> {
      // A copy need not have the source's indexes.
      const condition = [filter, keysCondition({ keys: keys && { ...keys, areIndexed: false } })]
        .filter(Boolean)
        .join(' and ');
      const values = fields.map(({ name }) => quoteName(name)).join(', ');
      const isRenamed = copy.columns.some(({ name }, at) => name !== copy.fields[at]);
      const list = isRenamed
        ? copy.columns.map(({ name }, at) => `${quoteName(name)} as ${quoteName(copy.fields[at] ?? name)}`)
        : ['*'];
      const from = `(select ${list.join(', ')} from ${copy.table} where ${copy.present}) as ${quoteName(copy.object.metadata.name)}`;
      const statement = `${hintComment(hints)}select ${values}\nfrom ${from}${condition ? `\nwhere ${condition}` : ''}`;
      return withSpooledRows(
        async (write) => {
          await run('savepoint reading');
          await run('set local transaction_read_only = on');
          await run('set local search_path to default');
          await runPrescript(run, prescript);
          await applyHints(run, hints);
          await session.query(`select pg_catalog.set_config('TimeZone', $1, true)`, [timezone ?? 'UTC']);
          // A COPY that fails takes the session with it, which the next schema needs.
          await run(`explain ${statement}`);
          const rows = await session.copyOut(statement, 'format text', write);
          await run('rollback to reading');
          await run('release reading');
          return rows;
        },
        (data, rows) => consume({ format: 'text', data, rowsSoFar: () => rows, statement, warnings: copy.warnings }),
      );
    },
  };
}
