/** Masks a source's rows as they arrive, before anything else sees them: its rejects and its errors too. */
import { changeRows, copyValue, readValue } from '../../db/common/copy-text';
import { DatabaseFailure } from '../../db/common/database-failure';
import type { Value } from '../../db/common/session';
import type { ReadRequest, RejectedRow, RejectSink, Source } from '../../db/common/source';
import { WITHHELD } from '../../db/common/withheld';
import { Failure } from '../../protocol/failure';
import type { Masker } from './maskers';

type Reader = Pick<Source, 'read'>;

/** By field name. */
export type Maskers = ReadonlyMap<string, Masker>;

/** The states of errors that quote a value: a data exception, or one that a function raised. */
const QUOTES_VALUE = /^(22|P0)/;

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
      let hasBegun = false;
      return source
        .read(request, (reading) => {
          hasBegun = true;
          const data = withoutValuesInErrors(reading.data);
          return consume({ ...reading, data: masked.length > 0 ? changeRows(data, change) : data });
        })
        .catch((error: unknown) => {
          // Some sources run the whole statement first.
          throw hasBegun ? error : withoutValues(error);
        });
    },
  };
}

/** A filter can fail on a real value, which the database then quotes. */
async function* withoutValuesInErrors(data: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* data;
  } catch (error) {
    throw withoutValues(error);
  }
}

export function withoutValues(error: unknown): unknown {
  if (!(error instanceof DatabaseFailure && QUOTES_VALUE.test(error.code ?? ''))) return error;
  return new DatabaseFailure(
    `The source failed on a value, with the SQLSTATE ${error.code}. Its message is withheld, as it could show a masked field. ` +
      'To see it, run the filter with "tidemark query".',
    error.code,
  );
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
