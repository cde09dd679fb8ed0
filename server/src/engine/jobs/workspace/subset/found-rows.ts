/** The rows that a subset has of one table, by the fields that identify and link them. They wait in the sandbox's session. */
import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import { changeRows, readValue } from '../../../../db/common/copy-text';
import type { FieldMetadata } from '../../../../db/common/metadata';
import type { Value } from '../../../../db/common/session';
import type { Script } from '../../../target/script';
import type { Member, Node } from './graph';

/** How many keys go into one read of the source. */
export const PAGE_ROWS = 25_000;
const NULL = '\\N';
const BLOCK_BYTES = 16;

/** Hides real values from the sandbox, under a key that only this process has. Equal values stay equal. */
export class Veil {
  private readonly key = randomBytes(32);
  private readonly cipher = createCipheriv('aes-256-ecb', this.key, null).setAutoPadding(false);
  private readonly decipher = createDecipheriv('aes-256-ecb', this.key, null).setAutoPadding(false);

  /** No value has a NUL, so those can fill the last block. */
  cover(written: string): string {
    const bytes = Buffer.alloc(Math.ceil(Buffer.byteLength(written) / BLOCK_BYTES) * BLOCK_BYTES);
    bytes.write(written);
    return this.cipher.update(bytes).toString('base64');
  }

  uncover(covered: string): string {
    return this.decipher
      .update(covered, 'base64')
      .toString()
      .replace(/\0{1,15}$/, '');
  }
}

export interface Page {
  after: number;
  upTo: number;
}

/** Rows are numbered as they are found, so those after a number are the ones that a reference has yet to be followed from. */
export class FoundRows {
  /** The highest number so far. */
  last = 0;
  private readonly columns: string[];
  private readonly incoming: string;
  private readonly indexed = new Set<string>();

  private constructor(
    private readonly script: Script,
    private readonly node: Node,
    private readonly table: string,
    private readonly veil: Veil | undefined,
  ) {
    this.columns = node.fields.map((_, at) => `c${at}`);
    this.incoming = `${table}_incoming`;
  }

  static async create(script: Script, node: Node, number: number, veil?: Veil): Promise<FoundRows> {
    const rows = new FoundRows(script, node, `pg_temp.tidemark_subset_${number}`, veil);
    const definitions = rows.columns.map((name) => `${name} text collate "C"`).join(', ');
    await script.ask(`create temporary table ${rows.incoming} (${definitions}, rank text collate "C") on commit drop`);
    await script.ask(
      `create temporary table ${rows.table} (n bigint primary key, part integer, ${definitions}) on commit drop`,
    );
    return rows;
  }

  /**
   * Takes rows of the node's `fields` as COPY text, and keeps those that are new, which the caller may know all to be.
   * Of a sample, it keeps only its share.
   */
  async add(data: AsyncIterable<Buffer>, part: number, areNew: boolean, sample?: Member['sample']): Promise<void> {
    const { script, node, veil, incoming } = this;
    const change = (written: string[]): void => {
      const rank = sample && hash('sha256', written.slice(0, node.identity.length).join('\t')).slice(0, 12);
      if (veil) written.forEach((value, at) => (written[at] = value === NULL ? value : veil.cover(value)));
      if (rank) written.push(rank);
    };
    const columns = [...this.columns, ...(sample ? ['rank'] : [])];
    const count = await script.session.copyIn(
      { table: incoming, columns, format: 'text' },
      veil || sample ? changeRows(data, change) : data,
    );
    if (count === 0) return;
    if (!areNew) await this.index(node.identity);
    const { percent = 100, limit = Infinity } = sample ?? {};
    const wanted = Math.min(Math.ceil((count * percent) / 100 - 1e-9), limit);
    const chosen = sample ? `(select * from ${incoming} order by rank limit ${wanted}) as chosen` : incoming;
    const added = await script.ask(
      `with added as (insert into ${this.table} select ${this.last} + row_number() over (), ${part}, ${this.columns.join(', ')}
         from ${chosen} ${areNew ? '' : 'on conflict do nothing'} returning n) select max(n) as last from added`,
    );
    this.last = Number(added?.last ?? this.last);
    await script.ask(`truncate ${incoming}`);
  }

  /** The pages of the rows after a number, those that are added meanwhile included. */
  *pagesAfter(number: number): Generator<Page> {
    for (let after = number; after < this.last;) {
      const upTo = Math.min(after + PAGE_ROWS, this.last);
      yield { after, upTo };
      after = upTo;
    }
  }

  /** The distinct values of some fields in a page, less those that another table is known to have in its own. */
  async values(
    fields: FieldMetadata[],
    { after, upTo }: Page,
    only: { part?: number; notPart?: number; notIn?: { rows: FoundRows; fields: FieldMetadata[] } } = {},
  ): Promise<Value[][]> {
    const { part, notPart, notIn } = only;
    await notIn?.rows.index(notIn.fields);
    const conditions = [
      `n > ${after} and n <= ${upTo}`,
      part !== undefined && `part = ${part}`,
      notPart !== undefined && `part <> ${notPart}`,
    ];
    const distinct = this.list(fields) === this.list(this.node.identity) ? '' : 'distinct ';
    const values = `select ${distinct}${this.list(fields)} from ${this.table} where ${conditions.filter(Boolean).join(' and ')}`;
    const known =
      notIn &&
      `select from ${notIn.rows.table} p where (${notIn.rows.list(notIn.fields, 'p.')}) = (${this.list(fields, 'c.')})`;
    const chunks: Buffer[] = [];
    await this.script.session.copyOut(
      known ? `select * from (${values} offset 0) c where not exists (${known} offset 0)` : values,
      'format text',
      (chunk) => Promise.resolve(void chunks.push(Buffer.from(chunk))),
    );
    const lines = Buffer.concat(chunks).toString().split('\n').slice(0, -1);
    const { veil } = this;
    return lines.map((line) =>
      line.split('\t').map((value) => readValue(veil && value !== NULL ? veil.uncover(value) : value)),
    );
  }

  /** Keeping an index costs more than the rows do, so it is made only once something has to be looked up. */
  private async index(fields: FieldMetadata[]): Promise<void> {
    const list = this.list(fields);
    if (this.indexed.has(list)) return;
    this.indexed.add(list);
    const unique = list === this.list(this.node.identity) ? ['unique', 'nulls not distinct'] : ['', ''];
    await this.script.ask(`create ${unique[0]} index on ${this.table} (${list}) ${unique[1]}`);
  }

  private list(fields: FieldMetadata[], prefix = ''): string {
    return fields.map((field) => `${prefix}c${this.node.fields.indexOf(field)}`).join(', ');
  }
}
