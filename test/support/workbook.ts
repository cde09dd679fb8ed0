/** Writes .xlsx files from their XML, so that a test can spell a cell in any way that a program might. */
import { crc32, deflateRawSync } from 'node:zlib';

const MAIN = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
const RELATED = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

export interface Book {
  /** By name, what each has in `sheetData`. A name that starts with `_` is hidden. */
  sheets: Record<string, string | Buffer[]>;
  /** What each has in `si`. */
  strings?: string[];
  /** The format of style 1, 2 and so on: a code, or a built-in one's id. */
  formats?: (string | number)[];
  /** Elements of `workbook`. */
  settings?: string;
}

/** A text that starts with a space is the rest of its cell's XML. */
export function rows(...cells: (string | number | null)[][]): string {
  const cell = (value: string | number | null, reference: string): string => {
    if (value === null) return '';
    if (typeof value === 'number') return `<c r="${reference}"><v>${value}</v></c>`;
    return `<c r="${reference}"${value.startsWith(' ') ? value : ` t="inlineStr"><is><t>${value}</t></is>`}</c>`;
  };
  const row = (values: (typeof cells)[number], line: number): string =>
    `<row r="${line}">${values.map((it, at) => cell(it, String.fromCharCode(65 + at) + line)).join('')}</row>`;
  return cells.map((values, index) => row(values, index + 1)).join('');
}

export function workbook({ sheets, strings = [], formats = [], settings = '' }: Book): Buffer {
  const names = Object.keys(sheets);
  const related = (...parts: [type: string, target: string][]): string =>
    `<Relationships>${parts.map(([type, to], id) => `<Relationship Id="r${id}" Type="${RELATED}/${type}" Target="${to}"/>`).join('')}</Relationships>`;
  const listed = names.map(
    (name, id) => `<sheet name="${name}" r:id="r${id}"${name[0] === '_' ? ' state="hidden"' : ''}/>`,
  );
  const codes = formats.map((it, at) =>
    typeof it === 'string' ? `<numFmt numFmtId="${164 + at}" formatCode='${it}'/>` : '',
  );
  const styles = [0, ...formats].map((it, at) => `<xf numFmtId="${typeof it === 'string' ? 163 + at : it}"/>`);
  const sheetParts = Object.values(sheets).map((data, id) => [
    `xl/sheet${id}.xml`,
    Buffer.concat(
      [`<worksheet xmlns="${MAIN}"><sheetData>`, data, '</sheetData></worksheet>'].flat().map((it) => Buffer.from(it)),
    ),
  ]);
  return zip({
    '_rels/.rels': related(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': related(
      ...names.map((_, id): [string, string] => ['worksheet', `sheet${id}.xml`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', '/xl/strings.xml'],
    ),
    'xl/workbook.xml': `<workbook xmlns="${MAIN}" xmlns:r="${RELATED}">${settings}<sheets>${listed.join('')}</sheets></workbook>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst>${strings.map((it) => `<si>${it}</si>`).join('')}</sst>`,
    ...Object.fromEntries(sheetParts),
  });
}

export function zip(parts: Record<string, string | Buffer>): Buffer {
  const bytes = (...fields: [value: number, size: number][]): Buffer =>
    Buffer.concat(fields.map(([value, size]) => Buffer.from(Uint32Array.of(value, 0, 0).buffer, 0, size)));
  const [files, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [name, content] of Object.entries(parts)) {
    const packed = deflateRawSync(content);
    const sizes = bytes([crc32(content), 4], [packed.length, 4], [Buffer.byteLength(content), 4], [name.length, 4]);
    const entry = Buffer.concat([bytes([20, 4], [8, 6]), sizes]);
    files.push(bytes([0x04034b50, 4]), entry, Buffer.from(name), packed);
    directory.push(bytes([0x02014b50, 4], [20, 2]), entry, bytes([0, 10], [offset, 4]), Buffer.from(name));
    offset += 4 + entry.length + name.length + packed.length;
  }
  const [count, listing] = [Object.keys(parts).length, Buffer.concat(directory)];
  return Buffer.concat([
    ...files,
    listing,
    bytes([0x06054b50, 8], [count, 2], [count, 2], [listing.length, 4], [offset, 6]),
  ]);
}
