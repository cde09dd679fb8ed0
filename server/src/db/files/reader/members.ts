/** Looks into an object's files, other than those that are as the last load found them. */
import { createHash } from 'node:crypto';
import { Failure } from '../../../protocol/failure';
import { FILE_FIELD, LINE_FIELD } from '../../common/metadata';
import type { FileSettings } from '../../common/source';
import type { FileColumn, FileTable, InspectRequest } from '../formats/format';
import { fetchingAhead } from '../storage/prefetched';
import type { StoredFile } from '../storage/storage';
import { readCursor, type Findings } from './cursor';
import type { Group } from './groups';

/** Raise it when a format would find other columns or types in the same file, so that stored findings are dropped. */
const RULES_VERSION = 1;

export interface Member {
  file: StoredFile;
  findings: Findings;
  /** By field name, its column in this file. */
  columns: Map<string, FileColumn>;
  /** Opens the file, unless describing it has. */
  table(): Promise<FileTable>;
}

export async function membersOf(
  { isSet, files, part }: Group,
  settings: FileSettings | undefined,
  storage: string,
  signal?: AbortSignal,
): Promise<Member[]> {
  const request: InspectRequest = {
    whole: settings?.enabled ?? false,
    options: settings?.options ?? {},
    part,
    digested: isSet,
    declared: (names) => [...(settings?.declaredTypes(names).keys() ?? [])],
    withheld: (names) => settings?.withheld?.(names) ?? [],
    withholdsAny: settings?.withheld !== undefined,
    signal,
  };
  const isRemembered = isSet && request.whole;
  const remembered = readCursor(isRemembered ? await settings?.lastCursor?.() : undefined);
  const rules = JSON.stringify([RULES_VERSION, storage, request.options, settings?.signature]);
  const signature = createHash('sha256').update(rules).digest('base64').slice(0, 12);
  const spellings = new Map<string, string>();
  const members: Member[] = [];
  const sealOf = (file: StoredFile): string => `${signature}${file.stamp}`;
  const unknown = fetchingAhead(files.filter(({ file }) => remembered.get(file.name)?.seal !== sealOf(file)));
  for (const { file, format } of files) {
    const seal = sealOf(file);
    let table: FileTable | undefined;
    const open = async (): Promise<FileTable> => (table ??= await format.inspect(file, request));
    let findings = remembered.get(file.name);
    if (findings?.seal !== seal) {
      unknown.next();
      const { columns, rows, digest } = await open();
      findings = {
        columns,
        rows,
        digest: digest ?? (isRemembered ? await digestOf(file) : ''),
        seal: isRemembered && !file.isFresh ? seal : undefined,
      };
    }
    const columns = columnsByField(findings.columns, spellings);
    if (isSet && (columns.has(FILE_FIELD) || columns.has(LINE_FIELD))) {
      throw new Failure(
        `${file.name} has a column ${FILE_FIELD} or ${LINE_FIELD}, which a set of files adds itself. Rename it.`,
      );
    }
    members.push({ file, findings, columns, table: open });
  }
  return members;
}

async function digestOf(file: StoredFile): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of file.read()) hash.update(chunk);
  return hash.digest('base64');
}

/** A heading takes the letter case that an earlier file of the set gave it. */
function columnsByField(columns: FileColumn[], spellings: Map<string, string>): Member['columns'] {
  const own = new Set(columns.map(({ name }) => name));
  const byField: Member['columns'] = new Map();
  for (const column of columns) {
    const earlier = spellings.get(column.name.toLowerCase()) ?? column.name;
    spellings.set(column.name.toLowerCase(), earlier);
    byField.set(own.has(earlier) || byField.has(earlier) ? column.name : earlier, column);
  }
  return byField;
}

export function fieldNames(members: Member[]): string[] {
  const names = new Set<string>();
  for (const { columns } of members) for (const name of columns.keys()) names.add(name);
  return [...names];
}
