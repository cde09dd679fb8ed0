import { groupBy } from '../../../common/group-by';
import type { Session } from '../../../db/common/session';
import type { Source } from '../../../db/common/source';
import { openSource } from '../../../db/connect';
import { copyReader, withCopiesSnapshot, type RowReader } from './loaded-copies';
import type { Feed } from './plan-feeds';
import { prescriptFor, type Population } from './population';

/** The session that reads the loaded copies. */
export interface Copies {
  session: Session;
  /** An embedded target that holds the sandbox too has one session for both. */
  isSandboxSession: boolean;
}

/** Gives `work` a reader for each of a schema's feeds. Those of one connection share a snapshot. */
export async function withReaders(
  job: Population,
  schema: string,
  feeds: Feed[],
  copies: Copies | undefined,
  work: (readers: Map<Feed, RowReader>) => Promise<void>,
): Promise<void> {
  const prescript = prescriptFor(job, 'source', schema);
  const readers = new Map<Feed, RowReader>();
  if (job.request.structureOnly) return work(readers);
  if (copies) {
    for (const feed of feeds) if (feed.copy) readers.set(feed, copyReader(copies.session, feed.copy, prescript));
    const tables = feeds.flatMap(({ copy }) => copy ?? []);
    return withCopiesSnapshot(copies.session, tables, copies.isSandboxSession, () => work(readers));
  }
  const opened: Source[] = [];
  try {
    for (const [connection, group] of groupBy(feeds, ({ object }) => object.source.connection)) {
      const options = { signal: job.context.signal, shared: job.run.connections.shared };
      const source = await openSource(job.project.endpoint(connection), options);
      opened.push(source);
      const objects = group.map(({ object }) => object.metadata);
      await source.holdSnapshot?.(objects, prescript);
      for (const feed of group) readers.set(feed, source);
      const isTuned = prescript !== undefined || group.some(({ hints }) => hints.source.length > 0);
      if (isTuned && !source.holdSnapshot) {
        const message = `Connection "${connection}" is read from files, so no source prescript or hint applies to it.`;
        job.context.emit({ type: 'notice', message });
      }
    }
    await work(readers);
  } finally {
    await Promise.all(opened.map((source) => source.close()));
  }
}
