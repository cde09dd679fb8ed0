import { realpath } from 'node:fs/promises';
import { unambiguousZone } from '../../common/time-zones';
import { Failure } from '../../protocol/failure';
import type { FileEndpoint } from '../common/file-endpoint';
import type { DescribedQuery } from '../common/metadata';
import { objectsNamedIn, refuseBadColumns } from '../common/queries';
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

  async describeQuery(sql: string, { metadata }: Description): Promise<DescribedQuery> {
    const fields = await this.snapshot.call('queryFields', sql);
    // SQLite tells columns of one name apart as `id` and `id:1`.
    const names = fields.map(({ name }) => (sql.includes(name) ? name : name.replace(/:\d+$/, '')));
    refuseBadColumns(names, sql, 'sqlite');
    const objects = metadata.objects.map(({ name }) => name);
    const dependencies = { views: await this.snapshot.call('viewTexts') };
    return { fields, dependencies, reads: objectsNamedIn(sql, 'sqlite', objects) };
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
