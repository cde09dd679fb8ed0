import { OF_A_SERVER } from '../fault';
import type { Entry, History } from '../history';
import { byId, exists, expectRows, expectSame, lastByRef, readEntries } from '../oracle';
import type { Reader } from '../places/place';
import { staging } from '../places/postgres';
import { Finding, type Unit, type Workload } from '../workload';

const DELETE_TYPES = ['soft', 'hard'];

/** `amount` is random, so as the timestamp it makes many records late. */
function byVersion(a: Entry, b: Entry): number {
  return Number(a.amount) - Number(b.amount) || byId(a, b);
}

function currentOf(records: Entry[]): Entry[] {
  return lastByRef(records, byVersion).filter(({ kind }) => kind !== 'D');
}

function softDeletedOf(records: Entry[]): Entry[] {
  const alive = new Set(currentOf(records).map(({ ref }) => ref));
  return lastByRef(
    records.filter(({ ref, kind }) => kind !== 'D' && !alive.has(ref)),
    byVersion,
  );
}

/** The last step that is merged, or -1. Throws unless the table, the stream and the view all agree with it. */
async function mergedStep(target: Reader, name: string, history: History): Promise<number> {
  const table = `live.${name}_merge`;
  const stream = await readEntries(target, `live.${name}_stream`);
  if (!stream) {
    expectSame('There is no stream, and the merge table exists', await exists(target, table), false);
    return -1;
  }
  const step = stream.reduce((lowest, record) => Math.min(lowest, Number(record.step) - 1), history.last);
  const all = history.rowsAt(name, history.last);
  const merged = history.rowsAt(name, step);
  expectRows('The stream', stream, all.slice(merged.length));
  const soft = name === 'soft';
  expectRows('The merge table', await readEntries(target, table, soft ? 'not _deleted' : 'true'), currentOf(merged));
  if (soft) {
    const flagged = await readEntries(target, table, '_deleted');
    expectRows('The set of deleted rows', flagged, softDeletedOf(merged), ['ref', 'note', 'step']);
  }
  expectRows('The view', await readEntries(target, `live.${name}_view`), currentOf(all));
  return step;
}

function unitOf(name: string): Unit {
  return {
    name,
    owns: (report) => report.name === `live.${name}`,
    async observe(session, observed) {
      const before = await mergedStep(session, name, observed);
      return {
        async judge(target, { history, from }, reports) {
          const step = await mergedStep(target, name, history);
          if (step === before) return 'before';
          if (step < from) throw new Finding(`It went from step ${before} to ${step}. The run began at ${from}.`);
          const records = history.rowsAt(name, step).length - history.rowsAt(name, before).length;
          for (const { read } of reports) expectSame('Records reported as read', read, records);
          return 'after';
        },
      };
    },
  };
}

export const merges: Workload = {
  name: 'merge',
  weight: 10,
  source: staging,
  kinds: { target: OF_A_SERVER },
  command: ['merge'],
  catalog: {
    replications: {
      live: {
        timestampField: 'amount',
        sequenceField: 'id',
        changeField: 'kind',
        tables: Object.fromEntries(DELETE_TYPES.map((deleteType) => [deleteType, { candidateKey: 'ref', deleteType }])),
      },
    },
  },
  tables: DELETE_TYPES.map((name) => ({ name, churn: [] })),
  units: DELETE_TYPES.map(unitOf),
};
