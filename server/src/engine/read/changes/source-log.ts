/** One source's log in one run: read once for all its objects, and released as far as they have all come. */
import type { CatalogObject } from '../../../catalog/model/model';
import type { ChangeLog, LoggedObject, LogPosition, ObjectChanges } from '../../../db/common/change-log';
import type { FieldMetadata, ObjectName } from '../../../db/common/metadata';
import type { Session } from '../../../db/common/session';
import type { Source } from '../../../db/common/source';
import { Failure } from '../../../protocol/failure';
import { namesCalled } from '../../../sql/row-filter';
import { followsLog, measureLog, readerName, readPositions, recordLog } from '../../state/logs';
import type { LogState } from '../../state/tables';
import type { LoadPlan } from '../plan';
import { LoggedKeys } from './logged-keys';

/** Past both, reading all the rows is quicker than looking each up. */
const MOST_KEYS = { rows: 20_000, share: 0.3 };
const KEY_BYTES = 32 * 2 ** 20;
/** Keys that are not packed yet take several times their size. */
const MOST_UNPACKED = 100_000;

export interface Logged extends ObjectChanges {
  reader: string;
  since?: LogPosition;
  keys: LoggedKeys;
  /** What keeps the object from being loaded. */
  problem?: string;
  needsSetUp?: string;
}

/** The key's fields as the source has them. */
export function sourceKey({ key, fields }: CatalogObject): FieldMetadata[] {
  return key.flatMap((name) => fields.find(({ metadata }) => metadata.name === name)?.metadata ?? []);
}

export function loggedObject(object: CatalogObject, descendants: ObjectName[]): LoggedObject {
  return {
    object: object.metadata,
    key: sourceKey(object),
    descendants,
    calls: object.where && namesCalled(object.where),
  };
}

export function changeLogOf(source: Source, reader: string): ChangeLog {
  if (!source.changeLog) throw new Failure('This kind of source has no log to read. Use another loadStrategy.');
  return source.changeLog(reader);
}

export class SourceLog {
  private reading: Promise<Map<LoadPlan, Logged>> | undefined;
  private reader: string | undefined;
  private readonly pending: Set<LoadPlan>;

  /** The plans are all of one source. */
  constructor(private readonly plans: LoadPlan[]) {
    this.pending = new Set(plans);
  }

  /** Call it with the table locked, and before any of its rows are read. `saved` is what its last load left. */
  async changesOf(plan: LoadPlan, saved: LogState | undefined, source: Source, target: Session): Promise<Logged> {
    const reader = await this.readerOf(plan, target);
    const log = changeLogOf(source, reader);
    this.reading ??= this.readForAll(log, reader, target).catch((error: unknown) => {
      this.reading = undefined;
      throw error;
    });
    const shared = (await this.reading).get(plan);
    const since = saved?.reader === reader ? saved.position : undefined;
    if (shared && shared.since === since) return shared;
    // Another run has loaded it meanwhile.
    const own = await readLog(log, reader, [plan], new Map(since === undefined ? [] : [[plan.object.name, since]]));
    return own.get(plan) as Logged;
  }

  /** Notes that the object's load has ended in whatever way, and answers whether it was the last. */
  finish(plan: LoadPlan): boolean {
    this.pending.delete(plan);
    return this.pending.size === 0;
  }

  /** Goes by what the target has committed, so an object that failed or was not selected keeps its changes. */
  async release(plan: LoadPlan, source: Source, target: Session): Promise<void> {
    const reader = await this.readerOf(plan, target);
    const log = changeLogOf(source, reader);
    const positions = await readPositions(target, reader, (plan.peers ?? [plan.object]).filter(followsLog));
    // A first load that another worker is still at has a position that is not saved yet.
    const isKnown = [...this.pending].every(({ object }) => positions.has(object.name));
    if (isKnown && positions.size > 0) await log.release?.([...positions.values()]);
    const record = await measureLog(log, positions);
    if (positions.size > 0 || record.needsSetUp === null) await recordLog(target, reader, record);
  }

  private async readerOf({ object }: LoadPlan, target: Session): Promise<string> {
    return (this.reader ??= readerName(object.source, await target.identity()));
  }

  private async readForAll(log: ChangeLog, reader: string, target: Session): Promise<Map<LoadPlan, Logged>> {
    const plans = this.plans.filter((plan) => this.pending.has(plan));
    const objects = plans.map(({ object }) => object);
    return readLog(log, reader, plans, await readPositions(target, reader, objects));
  }
}

async function readLog(
  log: ChangeLog,
  reader: string,
  plans: LoadPlan[],
  positions: Map<string, LogPosition>,
): Promise<Map<LoadPlan, Logged>> {
  const needs = await log.needs(plans.map(({ object, descendants }) => loggedObject(object, descendants)));
  const unmet = needs.filter(({ problem }) => problem !== undefined);
  const budget = { bytes: KEY_BYTES };
  const all = plans.map((plan, at) => {
    const { name, metadata } = plan.object;
    const problems = unmet.filter(({ object = at }) => object === at).map(({ problem }) => problem);
    const most = Math.max(MOST_KEYS.rows, (metadata.estimatedRows || Infinity) * MOST_KEYS.share);
    const keys = new LoggedKeys(most, budget);
    const logged: Logged = { reader, since: positions.get(name), keys, problem: problems.join(' ') || undefined };
    return { plan, logged };
  });
  const fit = all.filter(({ logged }) => logged.problem === undefined);
  if (fit.length > 0) {
    const followed = fit.map(({ plan, logged }) => ({
      ...loggedObject(plan.object, plan.descendants),
      since: plan.readsAll ? undefined : logged.since,
    }));
    let added = 0;
    const { objects, needsSetUp } = await log.read(followed, (at, key) => {
      if (++added % MOST_UNPACKED === 0) for (const { logged } of fit) logged.keys.pack();
      return fit[at]?.logged.keys.add(key) ?? false;
    });
    fit.forEach(({ logged }, at) => Object.assign(logged, objects[at], { needsSetUp }));
  }
  return new Map(all.map(({ plan, logged }) => [plan, logged]));
}
