/** What a history of change records must amount to, worked out with no database. */

export interface ChangeRecord {
  history: number;
  id: number | null;
  ts: number | null;
  lsn: number;
  op: string | null;
  v: string | null;
}

export interface ModelRow {
  deleted: boolean;
  /** More than one where records tie in all but their values. Any may win, if it always does. */
  values: (string | null)[];
}

export const FLAGS = { insertFlag: ['I', 'C'], updateFlag: 'U,<empty>', deleteFlag: 'D' };
const RANKS: Record<string, number> = { I: 1, C: 1, U: 2, '': 2, ' ': 2, D: 3 };

const rankOf = ({ op }: ChangeRecord) => (op === null ? undefined : RANKS[op]);
const isDelete = ({ op }: ChangeRecord) => op === 'D';

export const isReject = (record: ChangeRecord) => record.ts === null || rankOf(record) === undefined;

/** The rows by `history/id`, the deleted keys included. */
export function model(records: ChangeRecord[], sequenced: boolean): Map<string, ModelRow> {
  const byKey = new Map<string, ChangeRecord[]>();
  for (const record of records.filter((it) => !isReject(it))) {
    const key = `${record.history}/${record.id}`;
    byKey.set(key, [...(byKey.get(key) ?? []), record]);
  }
  return new Map([...byKey].map(([key, ofKey]) => [key, rowOf(ofKey, sequenced)]));
}

function rowOf(records: ChangeRecord[], sequenced: boolean): ModelRow {
  const others = records.filter((record) => !isDelete(record));
  // A key that has had only deletes has no other record to take its values from.
  const values = others.length > 0 ? newest(others, sequenced).map(({ v }) => v) : [null, ...records.map(({ v }) => v)];
  return { deleted: newest(records, sequenced).some(isDelete), values };
}

function newest(records: ChangeRecord[], sequenced: boolean): ChangeRecord[] {
  const criteria = [(it: ChangeRecord) => it.ts, (it: ChangeRecord) => (sequenced ? it.lsn : 0), rankOf];
  return criteria.reduce((left, criterion) => {
    const highest = Math.max(...left.map((record) => criterion(record) ?? 0));
    return left.filter((record) => criterion(record) === highest);
  }, records);
}
