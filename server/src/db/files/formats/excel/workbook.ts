/** What a workbook holds beside its cells. */
import { posix } from 'node:path';
import type { StoredFile } from '../../storage/storage';
import { Archive, damaged, MB } from './archive';
import { SharedStrings } from './shared-strings';
import { shownBy, type Shown } from './styles';
import { isStringText, isTrue, MAX_CHARACTERS, tooLong, unescaped, XmlReader, type XmlHandlers } from './xml';

export const MAX_SHEET_BYTES = 4000 * MB;
const [MAX_LIST_BYTES, MAX_STYLES_BYTES] = [16 * MB, 64 * MB];

export interface Sheet {
  name: string;
  /** In the archive. */
  part: string;
  isHidden: boolean;
}

export interface Workbook {
  archive: Archive;
  sheets: Sheet[];
  /** Its dates count from 1904. */
  is1904: boolean;
  /** It asks to be calculated when it is opened, as one does that no spreadsheet has saved. */
  isUncalculated: boolean;
  /** Reads them at the first call. */
  lookups(): Promise<Lookups>;
}

/** What cells refer to by number. */
export interface Lookups {
  strings: SharedStrings;
  styles: Shown[];
}

interface Relationship {
  id?: string;
  /** The last word of its type, which is the same in strict and transitional files. */
  type: string;
  part: string;
}

/** Each sheet is gone through several times. Only the latest workbook is kept, as a set can have thousands. */
let latest: { file: StoredFile; workbook: Workbook } | undefined;

export async function openWorkbook(file: StoredFile, signal?: AbortSignal): Promise<Workbook> {
  if (latest?.file === file) return latest.workbook;
  const workbook = await readWorkbook(await Archive.open(file), signal);
  latest = { file, workbook };
  return workbook;
}

async function readWorkbook(archive: Archive, signal?: AbortSignal): Promise<Workbook> {
  const main = (await relationshipsOf(archive, '')).find(({ type }) => type === 'officeDocument')?.part;
  if (main === undefined || main.endsWith('.bin')) throw damaged(archive.file, 'it has no workbook in XML');
  const related = await relationshipsOf(archive, main);
  const byId = new Map(related.map((it) => [it.id, it]));
  const partOf = (type: string): string | undefined => related.find((it) => it.type === type)?.part;
  let lookups: Lookups | undefined;
  const workbook: Workbook = {
    archive,
    sheets: [],
    is1904: false,
    isUncalculated: false,
    lookups: async () =>
      (lookups ??= {
        styles: await readStyles(archive, partOf('styles')),
        strings: await readStrings(archive, partOf('sharedStrings'), signal),
      }),
  };
  await parse(archive, main, MAX_LIST_BYTES, {
    open(name, attributes, parent) {
      if (name === 'workbookPr' && parent === 'workbook') workbook.is1904 = isTrue(attributes.date1904);
      if (name === 'calcPr') workbook.isUncalculated = isTrue(attributes.fullCalcOnLoad);
      if (name !== 'sheet' || parent !== 'sheets') return;
      const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1];
      // A sheet of macros has no id.
      if (id === '') return;
      const target = byId.get(id);
      if (!target) throw damaged(archive.file, 'one of its sheets is missing');
      if (target.type !== 'worksheet') return;
      const isHidden = (attributes.state ?? 'visible') !== 'visible';
      workbook.sheets.push({ name: unescaped(attributes.name ?? ''), part: target.part, isHidden });
    },
  });
  if (workbook.sheets.length === 0) throw damaged(archive.file, 'it has no sheet of cells');
  return workbook;
}

function parse(
  archive: Archive,
  part: string,
  limit: number,
  handlers: XmlHandlers,
  signal?: AbortSignal,
): Promise<void> {
  return new XmlReader(archive.file, part, handlers).readAll(archive.text(part, limit), signal);
}

async function relationshipsOf(archive: Archive, part: string): Promise<Relationship[]> {
  const folder = posix.dirname(part);
  const found: Relationship[] = [];
  await parse(archive, posix.join(folder, '_rels', `${posix.basename(part)}.rels`), MAX_LIST_BYTES, {
    open(name, { Id, Type = '', Target = '' }) {
      if (name !== 'Relationship') return;
      found.push({ id: Id, type: posix.basename(Type), part: posix.resolve('/', folder, Target).slice(1) });
    },
  });
  return found;
}

async function readStyles(archive: Archive, part: string | undefined): Promise<Shown[]> {
  if (part === undefined) return [];
  const codes = new Map<number, string | undefined>();
  const ids: number[] = [];
  await parse(archive, part, MAX_STYLES_BYTES, {
    open(name, { numFmtId = '0', formatCode }, parent) {
      if (name === 'numFmt' && parent === 'numFmts') codes.set(Number(numFmtId), formatCode);
      if (name === 'xf' && parent === 'cellXfs') ids.push(Number(numFmtId));
    },
  });
  const shown = new Map([...new Set(ids)].map((id) => [id, shownBy(id, codes.get(id))]));
  return ids.map((id) => shown.get(id) ?? 'number');
}

async function readStrings(archive: Archive, part: string | undefined, signal?: AbortSignal): Promise<SharedStrings> {
  const strings = new SharedStrings();
  if (part === undefined || !archive.has(part)) return strings;
  let string = '';
  const handlers: XmlHandlers = {
    text(text, element, parent) {
      if (isStringText(element, parent)) string += text;
      if (string.length > MAX_CHARACTERS) throw tooLong(archive.file);
    },
    close(name) {
      if (name !== 'si') return;
      strings.add(unescaped(string));
      string = '';
    },
  };
  await parse(archive, part, MAX_SHEET_BYTES, handlers, signal);
  return strings;
}
