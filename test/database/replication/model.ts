/** What a history of change records must amount to, worked out with no database. */

export interface ChangeRecord {
  history: number;
  id: number | null;
  ts: number | null;
  lsn: number;
  op: string | null;
  v: string | null;
  w: string | null;
}

export interface ModelRow {
  deleted: boolean;
  /** Of `v` and `w`. What a deleted row took from earlier records is left open, as only its last delete is remembered. */
  values: (string | null | undefined)[];
}

export const UNCHANGED = '?';
export const SETTINGS = {
  insertFlag: ['I', 'C'],
  updateFlag: 'U,<empty>',
  deleteFlag: 'D',
  unchangedValue: UNCHANGED,
  rejectionThreshold: 'unlimited',
};

const isDelete = ({ op }: ChangeRecord) => op === 'D';

export const isReject = ({ ts, op }: ChangeRecord) => ts === null || op === null || op === 'X';

/** The rows by `history/id`, the deleted keys included, from the records in the order of their arrival. */
export function model(records: ChangeRecord[], sequenced: boolean): Map<string, ModelRow> {
  const oldestFirst = records
    .filter((it) => !isReject(it))
    .toSorted((a, b) => Number(a.ts) - Number(b.ts) || (sequenced ? a.lsn - b.lsn : 0));
  const rows = new Map<string, ModelRow & { hasValues: boolean }>();
  const inherited = new Map<string, boolean[]>();
  for (const record of oldestFirst) {
    const key = `${record.history}/${record.id}`;
    const row = rows.get(key);
    const deleted = isDelete(record);
    if (deleted && row?.hasValues) {
      const values = row.values.map((value, at) => (inherited.get(key)?.[at] ? undefined : value));
      rows.set(key, { ...row, deleted, values });
      continue;
    }
    const own = [record.v, record.w];
    const earlier = row && !row.deleted ? row.values : [null, null];
    const values = own.map((value, at) => (value === UNCHANGED ? earlier[at] : value));
    rows.set(key, { deleted, values, hasValues: !deleted });
    inherited.set(
      key,
      own.map((value) => value === UNCHANGED),
    );
  }
  return rows;
}
