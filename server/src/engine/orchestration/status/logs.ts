/** How each source's log stands: as the source says, or else as the last load recorded it. */
import type { CatalogSource } from '../../../catalog/model/model';
import { spellSize } from '../../../common/sizes';
import type { Session } from '../../../db/common/session';
import { openSource } from '../../../db/connect';
import type { StatusLine } from '../../../protocol/operations';
import { changeLogOf } from '../../read/changes/source-log';
import { knownObjects } from '../../runtime/known-objects';
import type { Project } from '../../runtime/project';
import { followsLog, measureLog, readerName, readLogs, readPositions, type LogRecord } from '../../state/logs';
import type { Records } from './records';

/** A source that is down must not hold the status up for long. */
const ASKING_MS = 3000;

export interface AssessedLog {
  line: StatusLine;
  reader: string;
  toldStale: boolean;
}

export async function assessLogs(
  session: Session,
  project: Project,
  records: Records,
  signal: AbortSignal,
): Promise<AssessedLog[]> {
  const stored = await readLogs(session);
  if (stored.length === 0) return [];
  const identity = await session.identity();
  const following = knownObjects(project, records.owners, records.outcomes).filter(followsLog);
  const assessed: Promise<AssessedLog>[] = [];
  for (const source of project.catalog.sources.values()) {
    const own = readerName(source, identity);
    const found = stored.find(({ reader }) => reader === own);
    if (!found) continue;
    const { reader, toldStale, measuredAt, ...recorded } = found;
    const positions = await readPositions(
      session,
      reader,
      following.filter((object) => object.source.name === source.name),
    );
    const ask = async (): Promise<LogRecord> => {
      const limit = AbortSignal.any([signal, AbortSignal.timeout(ASKING_MS)]);
      const opened = await openSource(project.endpoint(source.connection), { signal: limit });
      return measureLog(changeLogOf(opened, reader), positions).finally(() => opened.close());
    };
    const line = ask().then(
      (record) => lineOf(source, record, null),
      () => lineOf(source, recorded, measuredAt),
    );
    assessed.push(line.then((it) => ({ line: it, reader, toldStale })));
  }
  return Promise.all(assessed);
}

function lineOf(source: CatalogSource, record: LogRecord, recordedAt: string | null): StatusLine {
  const { lagBytes, retainedBytes, furthestBehind } = record;
  const error = whyStale(source, record);
  const figures = [
    ...(lagBytes === null ? [] : [`${spellSize(lagBytes)} behind, at ${furthestBehind}`]),
    ...(retainedBytes === null ? [] : [`${spellSize(retainedBytes)} held back`]),
    ...(recordedAt === null ? [] : [`as recorded at ${recordedAt}, since the source could not be asked`]),
  ];
  return {
    name: source.name,
    kind: 'log',
    state: error === null ? 'ok' : 'stale',
    lastSuccess: null,
    rows: null,
    error,
    runId: null,
    log: {
      lagBytes,
      retainedBytes,
      furthestBehind,
      recordedAt,
      summary: figures.join('; ') || 'nothing is loaded yet',
    },
  };
}

function whyStale(
  { maxLogRetained }: CatalogSource,
  { retainedBytes, furthestBehind, needsSetUp }: LogRecord,
): string | null {
  if (needsSetUp !== null) return `Its log has to be set up again: ${needsSetUp}.`;
  if (retainedBytes === null || retainedBytes <= maxLogRetained) return null;
  const remedy =
    furthestBehind === null
      ? 'No object has loaded from it: load one, or drop the log.'
      : `Load ${furthestBehind}, which is furthest behind, or disable it. A transaction that stays open in the source holds the log too.`;
  return `The source holds back ${spellSize(retainedBytes)} of log, more than maxLogRetained (${spellSize(maxLogRetained)}). ${remedy}`;
}
