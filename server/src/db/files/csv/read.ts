/** The second pass: an object's rows, as input for COPY. */
import { Failure } from '../../../protocol/failure';
import type { Reading, ReadRequest } from '../../common/source';
import { isMostlyTyped } from './columns';
import type { Described, Member } from './describe';
import { textOf } from './encoding';
import { bytesOf, refuseChanged } from './files';
import { RowWriter } from './row-writer';
import { visitRows } from './rows';

export function startReading(object: Described, request: ReadRequest, signal?: AbortSignal): Reading {
  if (object.problem !== undefined) throw new Failure(object.problem);
  const { page } = request;
  const members = unreadMembers(object, request.files?.cursor);
  const writers = new Map(members.map((member) => [member, new RowWriter(member, object, request)]));
  let rows = 0;
  const pageIsFull = (): boolean => page !== undefined && rows >= page.offset + page.limit;

  async function* linesOf({ file, profile }: Member, writer: RowWriter): AsyncGenerator<Buffer> {
    if (!profile.layout) return;
    let lines = '';
    const text = textOf(bytesOf(file, signal), profile.encoding);
    const pass = visitRows(file.name, text, profile.layout, object.options, (row) => {
      if (profile.leftOut.has(row.line)) return;
      if (!page) lines += writer.line(row);
      else if (rows >= page.offset && !pageIsFull()) lines += writer.shown(row, page.characters);
      rows++;
    });
    try {
      while (!pageIsFull() && !(await pass.next()).done) {
        // Before the rows go out, as changed ones may no longer fit the types that were found.
        await refuseChanged(file);
        if (lines !== '') yield Buffer.from(lines);
        lines = '';
      }
    } finally {
      await pass.return(undefined);
    }
  }

  async function* data(): AsyncGenerator<Buffer> {
    try {
      for (const [member, writer] of writers) yield* linesOf(member, writer);
    } finally {
      // Also after a failure, for which a change is the better explanation.
      for (const { file } of members) await refuseChanged(file);
    }
  }

  const now = new Date().toISOString();
  const digests = object.members.map(({ file, profile }) => [file.name, profile.digest]);
  return {
    format: 'text',
    data: data(),
    rowsSoFar: () => rows,
    statement: members.map(describeRead).join('\n') || '-- no new or changed file',
    clock: request.watermark && { oldestOpen: now, now },
    cursor: object.isSet ? (): string => JSON.stringify(digests) : undefined,
    warnings: members.flatMap((member) => [...leftOutOf(member), ...straysOf(member, request)]),
  };
}

function unreadMembers({ isSet, members }: Described, cursor: string | undefined): Member[] {
  if (!isSet || cursor === undefined) return members;
  const read = new Map(JSON.parse(cursor) as [string, string][]);
  return members.filter(({ file, profile }) => read.get(file.name) !== profile.digest);
}

function describeRead({ file, profile: { encoding, layout } }: Member): string {
  const header = layout?.header ? `header in line ${layout.firstLine}` : 'no header';
  const quoting = layout?.quote === null ? 'no quoting, ' : '';
  const dialect = layout ? `${encoding}, delimiter ${JSON.stringify(layout.delimiter)}, ${quoting}${header}` : 'empty';
  return `-- ${JSON.stringify(file.name)}: ${dialect}`;
}

function leftOutOf({ file, profile }: Member): string[] {
  return (['units', 'totals'] as const).flatMap((kind) => {
    const lines = [...profile.leftOut].flatMap(([line, it]) => (it === kind ? line : []));
    if (lines.length === 0) return [];
    const rows =
      lines.length === 1
        ? `line ${lines[0]} was left out as a row`
        : `line ${lines[0]} and ${lines.length - 1} more were left out as rows`;
    return `${file.name}, ${rows} of ${kind}. To load such rows, set the option "${kind}" to keep.`;
  });
}

function straysOf({ file, columns }: Member, { fields, files }: ReadRequest): string[] {
  return fields.flatMap(({ name, targetType }) => {
    const column = columns.get(name);
    if (!column || column.empty || column.declared || files?.withheld.includes(name)) return [];
    if (targetType !== 'text' || !isMostlyTyped(column)) return [];
    const odd = column.all ? column.nullLookalike : column.stray;
    if (!odd) return [];
    return (
      `${file.name}, line ${odd.line}: "${odd.value.slice(0, 80)}" makes the field "${name}" text. ` +
      'If it stands for no value, list it in the option "nullValues"; else give the field a "type".'
    );
  });
}
