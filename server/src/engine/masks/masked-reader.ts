/** Masks a source's rows as they arrive, before anything else sees them: its rejects too. */
import { changeRows, copyValue, readValue } from '../../db/common/copy-text';
import type { Value } from '../../db/common/session';
import type { ReadRequest, RejectedRow, RejectSink, Source } from '../../db/common/source';
import { WITHHELD } from '../../db/common/withheld';
import { Failure } from '../../protocol/failure';
import type { Masker } from './maskers';

type Reader = Pick<Source, 'read'>;

/** By field name. */
export type Maskers = ReadonlyMap<string, Masker>;

export function maskedReader(source: Reader, maskers: Maskers): Reader {
  if (maskers.size === 0) return source;
  return {
    read(asked, consume) {
      const masked = asked.fields.flatMap(({ name }, at) => {
        const masker = maskers.get(name);
        return masker ? { name, at, masker } : [];
      });
      const request: ReadRequest = {
        ...asked,
        rejects: asked.rejects && maskedRejects(asked.rejects, maskers),
        ...(masked.length > 0 && { format: 'text', preferredOrder: undefined }),
      };
      const change = (written: string[]): void => {
        for (const { name, at, masker } of masked) {
          const real = readValue(written[at] ?? '');
          const value = real === null ? null : masker(real);
          // A page shows broken rows too.
          if (value === undefined && !asked.page) throw unmaskable(asked, name);
          written[at] = copyValue(value ?? null);
        }
      };
      return source.read(request, (reading) =>
        consume(masked.length > 0 ? { ...reading, data: changeRows(reading.data, change) } : reading),
      );
    },
  };
}

function unmaskable({ object }: ReadRequest, field: string): Failure {
  return new Failure(
    `Field "${field}" of ${object.name} has a value that its mask is not for, such as a fraction under "permute". Choose another mask.`,
  );
}

function maskedRejects(sink: RejectSink, maskers: Maskers): RejectSink {
  const mask = (name: string | undefined, value: Value): Value => {
    const masker = maskers.get(name ?? '');
    return masker && value !== null ? (masker(value) ?? null) : value;
  };
  const add = ({ kind, position, field, reason, ...row }: RejectedRow): void => {
    const key = row.key?.map((value, at) => mask(sink.key[at], value));
    const values = row.values?.map(([name, value]) => [name, mask(name, value)] as const);
    const showsKey = position.startsWith('(') && sink.key.some((name) => maskers.has(name));
    const byKey = key && `(${sink.key.join(', ')}) = (${key.map((value) => value ?? 'NULL').join(', ')})`;
    sink.add({
      kind,
      position: showsKey ? (byKey ?? WITHHELD) : position,
      field,
      reason: field !== undefined && maskers.has(field) ? "Its value can't be stored as it is, and is masked." : reason,
      raw: values ? JSON.stringify(Object.fromEntries(values)) : WITHHELD,
      key,
      values,
    });
  };
  return { key: sink.key, add };
}
