/** A load that fetches only the rows whose keys are in the source's log. A logged key that has no row has gone. */
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { columnFor } from '../../../catalog/model/target-names';
import { copyLine } from '../../../db/common/copy-text';
import type { Source } from '../../../db/common/source';
import { orderedType } from '../../../db/postgres/common/binary-values';
import { Failure, type FailureDetail } from '../../../protocol/failure';
import { mayConvertToClock } from '../../../sql/postgres-clock';
import { quoteName } from '../../../sql/quote';
import { dependsOnRowAlone } from '../../../sql/row-filter';
import type { LogState } from '../../state/tables';
import { columnDefinitions, columnList, isPresent, type Column } from '../../target/columns';
import { favourLookUps, keyColumns, keyList } from '../../target/keys';
import { plannedKey, type LoadPlan } from '../plan';
import { readerFor, readRequest, type ReadMore } from '../read-into';
import { columnsAsRead, STAGE } from '../stage';
import type { KeySearch } from './compare-keys';
import { keysIn } from './logged-keys';
import { sourceKey, type Logged } from './source-log';
import { hasKeyAsRead, type Stored } from './stored';

const LOGGED_KEYS = 'pg_temp.tidemark_logged_keys';
const REJECTED_KEYS = 'pg_temp.tidemark_logged_rejects';
const GONE_KEYS = 'pg_temp.tidemark_logged_gone';
const UNMET_KEYS = 'pg_temp.tidemark_logged_unmet';

export class LogFollower {
  readonly method = 'log';
  /** Why every row is read, as a clause. */
  obstacle: string | undefined;
  /** Once only the logged rows have been read: the table of the keys that have left the source, if any have. */
  followed: { gone?: string } | undefined;
  /** Where the log was lost, and the load goes on without it. */
  readonly loss: { message: string; failure: FailureDetail } | undefined;
  readonly remembered: LogState;

  /** Fails where the log can't serve the object. `reasons` are those to distrust what the last load left. */
  constructor(
    private readonly plan: LoadPlan,
    private readonly logged: Logged,
    private readonly last: LogState | undefined,
    reasons: string[],
  ) {
    const { reader, position, problem, needsSetUp } = logged;
    if (problem !== undefined) throw new Failure(problem);
    if (needsSetUp !== undefined) {
      const failure = { code: 'log-setup-needed', source: plan.object.source.name } as const;
      if (!last) throw new Failure(`The source's log is not set up: ${needsSetUp}.`, { detail: failure });
      this.loss = { message: `Every load reads all rows until the log is set up again: ${needsSetUp}.`, failure };
    }
    const condition = createHash('sha256')
      .update(plan.condition ?? '')
      .digest('hex');
    this.remembered = { reader, position, deletes: plan.deletes, condition };
    this.obstacle = needsSetUp ?? reasons[0] ?? this.findObstacle();
  }

  /** A row with a later transaction id may have changed after the log was read. */
  get horizon(): string | undefined {
    return this.logged.horizon;
  }

  get canFollow(): boolean {
    return this.obstacle === undefined && !this.plan.readsAll;
  }

  /** Stages the logged rows and answers with their number, or with nothing if all have to be read. */
  async read(
    search: Omit<KeySearch, 'stored'>,
    stored: Stored | undefined,
    _first: unknown,
    more: ReadMore,
  ): Promise<number | undefined> {
    const { script, plan, rejects, progress } = search;
    if (!this.canFollow || !stored) return undefined;
    const { batches } = this.logged.keys;
    const fields = sourceKey(plan.object);
    const key = keyColumns(
      fields.map(({ name }) => columnFor(plan.object, name)),
      columnsAsRead(plan),
    );
    let staged = 0;
    for (const batch of batches) {
      staged += await more({ watermark: undefined, keys: { fields, values: keysIn(batch), areIndexed: true } });
      progress?.('reading', staged);
    }
    const findsGone = plan.deletes !== 'ignore' && batches.length > 0;
    if (findsGone && rejects.hasUnknownKeys) {
      await script.run(`truncate ${STAGE}`);
      rejects.reset();
      this.obstacle = 'a row was rejected whose key is not known';
      return undefined;
    }
    // Under a collation that ignores case, PostgreSQL gives a row once for each spelling of its key.
    const hasText = fields.some(({ targetType }) => /^(text|character|bpchar)/.test(targetType));
    if (batches.length > 1 || (staged > 1 && hasText && plan.keyIsUnique === 'always')) {
      staged -= await script.run(
        `delete from ${STAGE} where ctid = any (array(select ctid from (
  select ctid, row_number() over (partition by ${keyList(key)}) as copy from ${STAGE}) copies where copy > 1))`,
      );
    }
    // Where a key has one spelling and one row, as many rows as keys means that each has its row.
    const isExact = plan.keyIsUnique === 'always' && fields.every(({ targetType }) => orderedType(targetType));
    const hasAll = isExact && staged === this.logged.keys.count;
    this.followed = { gone: findsGone && !hasAll ? await this.goneKeys({ ...search, stored }, key) : undefined };
    return staged;
  }

  private findObstacle(): string | undefined {
    const { plan, logged, last, remembered } = this;
    const live = plan.snapshot.live.get(plan.object.metadata);
    if (!last || logged.since === undefined) return 'it had no position in the log yet';
    const used = [...plan.columns.map(({ field }) => field), ...(plan.object.where?.fields ?? [])];
    const unsteady = live?.unsteadyFields?.find((it) =>
      used.some(({ name }) => name.toLowerCase() === it.toLowerCase()),
    );
    const causes: [boolean, string][] = [
      [last.deletes !== plan.deletes, '"deletes" has changed'],
      [last.condition !== remembered.condition, 'the filter has other values than in the last load'],
      [
        plan.object.where !== undefined && !dependsOnRowAlone(plan.object.where),
        'the filter may depend on more than the row, which the log does not show',
      ],
      [convertsToClock(plan), 'the filter turns text into a time, and text such as "now" depends on the clock'],
      [live?.definition !== undefined, 'row security can hide other rows, which the log does not show'],
      [unsteady !== undefined, `"${unsteady}" is computed when it is read, perhaps from more than the row`],
      [live?.hasChunks === true, 'an extension keeps its rows in other tables'],
      [
        logged.keys.isOverrun || (logged.keys.batches.length > 1 && plan.keyIsUnique !== 'always'),
        'many rows have changed',
      ],
    ];
    return logged.everything ?? causes.find(([holds]) => holds)?.[1];
  }

  /** The stored keys that were logged, and were neither read nor rejected. */
  private async goneKeys(search: KeySearch, key: Column[]): Promise<string | undefined> {
    const { script, plan, rejects, stored } = search;
    const columns = key.map(({ name }) => quoteName(name));
    const create = (table: string): Promise<number> =>
      script.run(`create temporary table ${table} (${columnDefinitions(key)}) on commit drop`);
    await create(LOGGED_KEYS);
    const request = {
      ...readRequest({ ...search, rejects: undefined }),
      fields: plannedKey(plan).map(({ field }) => field),
      format: 'text' as const,
    };
    await readerFor({ ...search, source: this.keysAsSource() }).read(request, ({ data }) =>
      script.session.copyIn({ table: LOGGED_KEYS, columns, format: 'text' }, data),
    );
    const met = [STAGE];
    if (rejects.count > 0) {
      await create(REJECTED_KEYS);
      await script.session.copyIn({ table: REJECTED_KEYS, columns, format: 'text' }, rejects.keys.read());
      met.push(REJECTED_KEYS);
    }
    const unmet = [LOGGED_KEYS, ...met].map((table) => `select ${columnList(key)} from ${table}`).join(' except ');
    if ((await script.run(`create temporary table ${UNMET_KEYS} on commit drop as ${unmet}`)) === 0) return undefined;
    await script.ask(`analyze ${UNMET_KEYS}`);
    await favourLookUps(script);
    const gone = await script.run(
      `create temporary table ${GONE_KEYS} on commit drop as select ${columnList(key, 't')} from ${plan.table} t
where ${isPresent(stored.end, 't')} and exists (select from ${UNMET_KEYS} s where ${hasKeyAsRead(plan, stored)})`,
    );
    await script.ask(`analyze ${GONE_KEYS}`);
    return gone > 0 ? GONE_KEYS : undefined;
  }

  /** Gives the keys as a source would, so that they are masked just as the rows are. */
  private keysAsSource(): Pick<Source, 'read'> {
    const { plan, logged } = this;
    const planned = plannedKey(plan);
    // A padded text that is read as plain text, for its mask, loses its padding.
    const losesPadding = sourceKey(plan.object).map(
      ({ targetType }, part) => /^(character\(|bpchar)/.test(targetType) && planned[part]?.field.targetType === 'text',
    );
    const asRead = (key: string[]): string =>
      copyLine(key.map((value, part) => (losesPadding[part] ? value.replace(/ +$/, '') : value)));
    const data = Readable.from(logged.keys.batches).map((batch: Buffer) =>
      losesPadding.includes(true) ? Buffer.from(keysIn(batch).map(asRead).join('')) : batch,
    );
    return { read: (_, consume) => consume({ format: 'text', data, rowsSoFar: () => 0, statement: '', warnings: [] }) };
  }
}

function convertsToClock({ object, condition }: LoadPlan): boolean {
  if (condition === undefined || !object.where) return false;
  const types = new Map(object.fields.map(({ metadata }) => [metadata.name, metadata.targetType]));
  return mayConvertToClock(object.where.dialect, condition, types);
}
