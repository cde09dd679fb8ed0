import { realpath } from 'node:fs/promises';
import { unambiguousZone } from '../../common/time-zones';
import { Failure } from '../../protocol/failure';
import type { FileEndpoint } from '../common/file-endpoint';
import type { Description, FileCatalog, Reading, ReadRequest, Source } from '../common/source';
import type { ObjectStructure } from '../common/structure';
import type { UpdateRules } from '../common/updates';
import { readStatement } from './read-statement';
import type { Snapshot } from './snapshot';

export class SqliteSource implements Source {
  constructor(
    private readonly endpoint: FileEndpoint,
    private readonly snapshot: Snapshot,
  ) {}

  async identity(): Promise<string> {
    return `sqlite:${await realpath(this.endpoint.path)}`;
  }

  async describe(catalog?: FileCatalog): Promise<Description> {
    const settings = catalog?.settings((await this.snapshot.call('names')).map((name) => ({ name })));
    const interests =
      settings && new Map([...settings].map(([name, { enabled, saved }]) => [name, { enabled, saved }]));
    const described = await this.snapshot.call('describe', interests);
    // A table has no id, and one that is made anew may take the very place of the old one. Any DDL moves this count.
    const incarnation = `${this.snapshot.file}.${await this.snapshot.call('schemaVersion')}`;
    const live = new Map(
      described.map(({ metadata, unreadable }) => [metadata, { unreadable, incarnation, refillsUnseen: true }]),
    );
    return { metadata: { kind: 'sqlite', objects: [...live.keys()] }, live, timezone: 'UTC' };
  }

  structures(): Promise<ObjectStructure[]> {
    return this.snapshot.call('structures');
  }

  updateRules(): Promise<UpdateRules[]> {
    return this.snapshot.call('updateRules');
  }

  async read<T>(request: ReadRequest, consume: (reading: Reading) => Promise<T>): Promise<T> {
    const { snapshot } = this;
    const { fields, rejects, page, watermark } = request;
    const statement = readStatement(request);
    const timezone = unambiguousZone(request.timezone ?? 'UTC');
    await snapshot.call('start', {
      statement,
      fields,
      key: rejects?.key ?? [],
      characters: page?.characters,
      timezone,
    });
    let rows = 0;
    async function* data(): AsyncIterable<Buffer> {
      for (let done = false; !done;) {
        const batch = await snapshot.call('next');
        for (const row of batch.rejects) {
          if (!rejects) throw new Failure(`Can't read "${row.field}" at ${row.position}. ${row.reason}`);
          rejects.add(row);
        }
        rows += batch.rows;
        done = batch.done;
        if (batch.lines !== '') yield Buffer.from(batch.lines);
      }
    }
    const clock = watermark && { now: new Date().toISOString() };
    return consume({ format: 'text', data: data(), rowsSoFar: () => rows, statement, clock, warnings: [] });
  }

  close(): Promise<void> {
    return this.snapshot.close();
  }
}
