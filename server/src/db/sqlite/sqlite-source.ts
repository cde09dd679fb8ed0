import { realpath } from 'node:fs/promises';
import { unambiguousZone } from '../../common/time-zones';
import { Failure } from '../../protocol/failure';
import type { FileEndpoint } from '../common/file-endpoint';
import type { DescribedQuery, ObjectMetadata } from '../common/metadata';
import { objectsNamedIn, refuseBadColumns } from '../common/queries';
import type { Description, FileCatalog, Reading, ReadRequest, Source } from '../common/source';
import type { ObjectStructure } from '../common/structure';
import type { UpdateRules } from '../common/updates';
import type { Interest } from './describe';
import { lastInferred, writeInferred } from './inferred-types';
import { readStatement } from './read-statement';
import type { Snapshot } from './snapshot';

/** The fields whose first value a read must refuse. The source that reads need not be the one that described. */
const assumedBlank = new WeakMap<ObjectMetadata, string[]>();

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
    // A table has no id, and one that is made anew may take the very place of the old one. Any DDL moves this count.
    const incarnation = `${this.snapshot.file}.${await this.snapshot.call('schemaVersion')}`;
    const interests = new Map<string, Interest>();
    for (const [name, own] of settings ?? []) {
      const { enabled, saved } = own;
      // Counting reads every page, and a load has no use for the count of what it does not read.
      const skipsCount = !enabled && saved !== undefined && own.lastInferred !== undefined;
      interests.set(name, { enabled, saved, skipsCount, assumed: await lastInferred(own, incarnation) });
    }
    const live: Description['live'] = new Map();
    for (const described of await this.snapshot.call('describe', settings && interests)) {
      const { metadata, unreadable, blank, isAssumed = false } = described;
      const own = settings?.get(metadata.name);
      const text = own?.enabled && writeInferred({ ...metadata, blank }, own, incarnation);
      live.set(metadata, {
        unreadable,
        incarnation,
        refillsUnseen: true,
        ...(text && { inferred: { text, isAssumed } }),
      });
      if (isAssumed) assumedBlank.set(metadata, blank);
    }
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
      blank: assumedBlank.get(request.object) ?? [],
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
