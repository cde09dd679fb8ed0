/** The binary log as a source of changed keys. The server keeps it by its own rules, so nothing is made or held there. */
import { setTimeout } from 'node:timers/promises';
import { groupBy } from '../../common/group-by';
import type {
  ChangeLog,
  FollowedObject,
  KeySink,
  LoggedObject,
  LogNeed,
  LogPosition,
  LogRead,
  LogScript,
  LogStanding,
} from '../common/change-log';
import { errorNumber } from '../common/database-failure';
import type { Connection } from './connection';
import { liveFields } from './describe';
import { cascadesInto } from './log-cascades';
import { eventsBetween } from './log-events';
import { Follower } from './log-follower';
import { horizonOf, type Horizon } from './log-horizon';
import { logNeeds } from './log-needs';
import { earliest, FIRST_OFFSET, isBefore, type Place } from './log-place';
import { positionIn, positionText, type Mark, type Position } from './log-position';
import { OtherFile, Scan } from './log-scan';
import { logFiles, logServer, type LogServer } from './log-server';

export interface LogAccess {
  session(): Promise<Connection>;
  /** A connection that sends the log can do nothing else. */
  connect: () => Promise<Connection>;
  identity(): Promise<string>;
}

const UNREADABLE_LOG = 1236;
const LOOKS_FOR_QUIET = 5;
const RESET = 'the binary log was reset, or the server restored, since the last load';

const marksOf = ({ since }: Follower): Mark[] => [since.at, ...since.prepared];

export class BinaryLog implements ChangeLog {
  constructor(private readonly access: LogAccess) {}

  async needs(objects: LoggedObject[]): Promise<LogNeed[]> {
    return logNeeds(await this.access.session(), this.access.connect, objects);
  }

  async setUpScript(): Promise<LogScript> {
    const note =
      'Nothing has to be made in the source. Have the server keep its binary log for longer than the longest gap ' +
      'between loads (`binlog_expire_logs_seconds`), or a load reads everything.';
    return { statements: [], notes: [note] };
  }

  async dropScript(): Promise<LogScript> {
    return { statements: [], notes: ['Reading the binary log leaves nothing in the source.'] };
  }

  async apply(statements: string[]): Promise<void> {
    for (const statement of statements) await (await this.access.session()).run(statement);
  }

  async read(objects: FollowedObject[], sink: KeySink): Promise<LogRead> {
    const session = await this.access.session();
    const [server, source] = [await logServer(session), await this.access.identity()];
    const followers = await this.followersOf(objects, server, source, sink);
    const stop = await this.scan(server, [...followers.values()]);
    await outwait(session, stop.at);
    return {
      objects: objects.map(({ since }, index) => {
        const follower = followers.get(index);
        const everything = since && !follower ? "the last load read another server's log" : follower?.everything;
        const isAhead = follower && !everything && isBefore(stop.at, follower.since.at);
        return { position: isAhead ? since : positionText({ source, ...stop }), ...(everything && { everything }) };
      }),
    };
  }

  async standing(positions: LogPosition[]): Promise<LogStanding> {
    const session = await this.access.session();
    const source = await this.access.identity();
    const files = (await logServer(session)).settings.get('log_bin') === 'ON' ? await logFiles(session) : [];
    const lagBytes = positions.map((text) => {
      const at = positionIn(text, source)?.at;
      if (!at || lossOf(at, files)) return undefined;
      return files.reduce((sum, end) => sum + (isBefore(end, at) ? 0 : end.offset), -at.offset);
    });
    return { lagBytes };
  }

  /** By their places in the list, the objects that have a position in this source's log. */
  private async followersOf(
    objects: FollowedObject[],
    server: LogServer,
    source: string,
    sink: KeySink,
  ): Promise<Map<number, Follower>> {
    const session = await this.access.session();
    const followers = new Map<number, Follower>();
    if (objects.every(({ since }) => since === undefined)) return followers;
    const files = await logFiles(session);
    const fields = groupBy(await liveFields(session), ({ object }) => object);
    for (const [index, { object, key, since }] of objects.entries()) {
      const position = since === undefined ? undefined : positionIn(since, source);
      if (!position) continue;
      const { ancestors, hidden } = await cascadesInto(session, server, object.name);
      const typed = key.map(({ name, type }) => {
        const charset = fields.get(object.name)?.find((field) => field.name === name)?.charset;
        return { name, type, charset: charset ?? undefined };
      });
      const name = { database: server.database, table: object.name };
      const follower = new Follower(name, position, ancestors, typed, (values) => sink(index, values));
      follower.everything = marksOf(follower).flatMap((mark) => lossOf(mark, files) ?? [])[0];
      if (hidden[0]) follower.giveUp(`the login may not see the foreign keys of ${hidden[0].table}`);
      followers.set(index, follower);
    }
    return followers;
  }

  /** Starts over without the objects whose positions turn out to be void. */
  private async scan(server: LogServer, all: Follower[]): Promise<Omit<Position, 'source'>> {
    const session = await this.access.session();
    const followers = all.filter(({ everything }) => everything === undefined);
    const [first, ...others] = followers.flatMap(marksOf);
    const horizon = await (first ? horizonOf(session, server) : quietHorizon(session, server));
    const { end, isQuiet } = horizon;
    // The server changes files only when every transaction in the old one is visible.
    const from = first ? earliest<Place>(end, first, ...others) : isQuiet ? end : { ...end, offset: FIRST_OFFSET };
    const scan = new Scan(server, horizon, followers);
    try {
      for await (const events of eventsBetween(this.access.connect, from, end)) {
        for (const event of events) scan.take(event);
        for (const follower of followers) await follower.flush(session);
        if (scan.isMoot) break;
      }
    } catch (error) {
      const isReset = error instanceof OtherFile;
      if (!first || !(isReset || errorNumber(error) === UNREADABLE_LOG)) throw error;
      const { file } = isReset ? error.mark : from;
      for (const follower of followers.filter((it) => marksOf(it).some((mark) => mark.file === file)))
        follower.giveUp(isReset ? RESET : `the server can no longer send its binary log from ${file} on`);
      if (followers.every(({ everything }) => everything === undefined)) throw error;
      return this.scan(server, followers);
    }
    return scan.isMoot ? this.scan(server, []) : scan.stop;
  }
}

function lossOf({ file, offset }: Place, files: Place[]): string | undefined {
  const end = files.find((it) => it.file === file);
  if (end) return end.offset < offset ? RESET : undefined;
  return files[0] && isBefore({ file, offset }, files[0]) ? `the binary log ${file} was purged` : RESET;
}

/** A moment with no commit under way spares a first read the search through the newest file. */
async function quietHorizon(session: Connection, server: LogServer): Promise<Horizon> {
  for (let look = 1; ; look++) {
    const horizon = await horizonOf(session, server);
    if (horizon.isQuiet || look === LOOKS_FOR_QUIET) return horizon;
  }
}

/** Once the second of a file's creation is over, no file that replaces it can have that time too. */
async function outwait(session: Connection, { created }: Mark): Promise<void> {
  const left = created + 1 - Number(await session.value('select unix_timestamp(now(3))'));
  if (left > 0 && left <= 1) await setTimeout(left * 1000 + 20);
}
