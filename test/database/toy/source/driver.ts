import { Readable } from 'node:stream';
import type { Driver } from '../../../../server/src/db/common/connector';
import { copyLine } from '../../../../server/src/db/common/copy-text';
import type { Source } from '../../../../server/src/db/common/source';
import { Failure } from '../../../../server/src/protocol/failure';

const field = (name: string) => ({ name, type: 'number', targetType: 'integer', nullable: false });
const TABLE = { name: 't', kind: 'table' as const, primaryKey: ['id'], fields: [field('id'), field('v')] };

function sourceOf(count: number): Source {
  return {
    identity: async () => 'squares',
    describe: async () => ({ metadata: { kind: 'squares', objects: [TABLE] }, live: new Map(), timezone: 'UTC' }),
    async read({ fields, condition, watermark }, consume) {
      if (condition || watermark) throw new Failure('Squares take no filter and no watermark. Remove it.');
      const line = (id: number) => copyLine(fields.map(({ name }) => String(name === 'id' ? id : id * id)));
      const lines = Array.from({ length: count }, (_, index) => Buffer.from(line(index + 1)));
      return consume({
        format: 'text',
        data: Readable.from(lines),
        rowsSoFar: () => count,
        statement: '',
        warnings: [],
      });
    },
    close: async () => undefined,
  };
}

export const driver: Driver<{ kind: string; name: string; count: number }> = {
  openSource: async ({ count }) => sourceOf(count),
  runQuery: () => Promise.reject(new Failure('Squares have no SQL. Load them, then query the target.')),
};
