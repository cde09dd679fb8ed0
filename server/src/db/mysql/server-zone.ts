/** The server's time zone, as PostgreSQL takes it. */
import { fixedZone } from '../../common/time-zones';
import type { Connection } from './connection';

/** The seconds that a zone is ahead of UTC at a time, itself in seconds since 1970. */
interface Sample {
  at: number;
  offset: number;
}

const HALF_HOUR = 1800;
const WEEK = 7 * 86_400;
const WEEKS_SAMPLED = 105;
const HISTORY_START = Date.UTC(1971, 0) / 1000;
const HISTORY_STEP = 8 * WEEK;
/** Many zones keep the same time; these are the names that people know. */
const FAMILIAR = [
  ...['Berlin', 'London', 'Helsinki'].map((city) => `Europe/${city}`),
  ...['New_York', 'Chicago', 'Denver', 'Los_Angeles'].map((city) => `America/${city}`),
  'Australia/Sydney',
  'Pacific/Auckland',
];

export async function serverZone(connection: Connection): Promise<string> {
  const zone = await connection.value('select @@global.time_zone');
  if (zone === 'SYSTEM') return systemZone(connection);
  const [, sign, hours, minutes] = /^([+-])(\d+):(\d+)$/.exec(zone) ?? [];
  if (!sign) return zone.replace(/^(posix|right)\//, '');
  return fixedZone((sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes)));
}

/** The server names its system's zone only by an ambiguous abbreviation, so the zone is told by how it behaves. */
async function systemZone(connection: Connection): Promise<string> {
  const year = Number(await connection.value('select year(now())'));
  const start = Date.UTC(year - 1, 0) / 1000;
  const weekly = await sample(connection, start, WEEK, WEEKS_SAMPLED);
  const edges: Sample[] = [];
  for (const [before] of changesIn(weekly)) {
    edges.push(...changesIn(await sample(connection, before.at, HALF_HOUR, WEEK / HALF_HOUR)).flat());
  }
  // Zones that agree today may not have in the past, which old values are from.
  const history = await sample(connection, HISTORY_START, HISTORY_STEP, (start - HISTORY_START) / HISTORY_STEP);
  const changes = changesIn([...history, ...weekly]).flat();
  const candidates = changes.length > 0 ? [...FAMILIAR, ...Intl.supportedValuesOf('timeZone')] : [];
  const named =
    candidates.find((zone) => behavesAs(zone, [...edges, ...changes, ...history])) ??
    candidates.find((zone) => edges.length > 0 && behavesAs(zone, edges));
  return named ?? fixedZone(Number(await connection.value(`select ${offsetAt('now()')}`)));
}

async function sample(connection: Connection, start: number, step: number, steps: number): Promise<Sample[]> {
  const times = Array.from({ length: steps + 1 }, (_, index) => start + index * step);
  const offsets = times.map((at) => offsetAt(`from_unixtime(${at})`));
  const answer = (await connection.value(`select concat_ws(',', ${offsets.join()})`)).split(',');
  return times.map((at, index) => ({ at, offset: Number(answer[index]) }));
}

function offsetAt(utc: string): string {
  return `timestampdiff(second, ${utc}, convert_tz(${utc}, '+00:00', 'SYSTEM'))`;
}

function changesIn(samples: Sample[]): [Sample, Sample][] {
  return samples.flatMap((before, index): [Sample, Sample][] => {
    const after = samples[index + 1];
    return after && after.offset !== before.offset ? [[before, after]] : [];
  });
}

function behavesAs(timeZone: string, samples: Sample[]): boolean {
  // Swedish dates are written as ISO's are.
  const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  return samples.every(({ at, offset }) => Date.parse(`${format.format(at * 1000)}Z`) === (at + offset) * 1000);
}
