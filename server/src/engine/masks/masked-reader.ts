/** Masks a source's rows as they arrive, before anything else sees them: its rejects too. */
import type { Value } from '../../db/common/session';
import type { ReadRequest, RejectedRow, RejectSink, Source } from '../../db/common/source';
import { WITHHELD } from '../../db/common/withheld';
import { Failure } from '../../protocol/failure';
import { changeValues, type Change } from './change-values';
import type { Masker } from './maskers';

type Reader = Pick<Source, 'read'>;

/** By field name. */
export type Maskers = ReadonlyMap<string, Masker>;

export function maskedReader(source: Reader, maskers: Maskers): Reader {
  if (maskers.size === 0) return source;
  return {
    read(asked, consume) {
      const isMasked = asked.fields.some(({ name }) => maskers.has(name));
      const request: ReadRequest = {
        ...asked,
        rejects: asked.rejects && maskedRejects(asked.rejects, maskers),
        ...(isMasked && { format: 'text', preferredOrder: undefined }),
      };
      const changes = asked.fields.map(({ name }): Change | undefined => {
        const masker = maskers.get(name);
        if (!masker) return undefined;
        return (real) => {
          const value = masker(real);
          // A page shows broken rows too.
          if (value === undefined && !asked.page) throw unmaskable(asked, name);
          return value ?? null;
        };
      });
      return source.read(request, (reading) =>
        consume(isMasked ? { ...reading, data: changeValues(reading.data, changes) } : reading),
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
