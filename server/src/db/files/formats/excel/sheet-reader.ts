/** From a sheet's XML to its rows. */
import { RowBuilder, type SheetRecord } from './cells';
import { MAX_SHEET_BYTES, type Sheet, type Workbook } from './workbook';
import { isStringText, MAX_CHARACTERS, tooLong, XmlReader, type Attributes } from './xml';

const ROW_END = '</row>';
/** So much text waits for the end of its row before the parser gets it anyway. */
const WAITING_CHARACTERS = 100_000;
const PLAIN_ROW = /<row r="(\d+)"(?: [\w:]+="[^"<>&]*")*>/y;
const PLAIN_CELL =
  /<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?(?: ?\/>|>(?:<v>([^<&\r]*)<\/v>|<is><t>([^<&\r]*)<\/t><\/is>)<\/c>)/y;

/** In batches. `onMerged` is told of each range of merged cells, which come after the rows. */
export async function* sheetRows(
  workbook: Workbook,
  sheet: Sheet,
  signal?: AbortSignal,
  onMerged?: (range: string) => void,
): AsyncGenerator<SheetRecord[]> {
  const builder = new RowBuilder(workbook, await workbook.lookups());
  const reader = new SheetReader(workbook.archive.file, sheet.part, builder, onMerged);
  for await (const piece of workbook.archive.text(sheet.part, MAX_SHEET_BYTES)) {
    signal?.throwIfAborted();
    reader.write(piece);
    yield builder.rows.splice(0);
  }
  reader.end();
  yield builder.rows.splice(0);
}

/**
 * A row in the plainest spelling, as nearly all are, is matched whole, which is several times as quick as parsing it.
 * The parser reads everything else, and never notices the rows that it was spared.
 */
class SheetReader {
  private readonly xml: XmlReader;
  private waiting = '';
  /** The last thing that the parser read is a row's end. */
  private isBetweenRows = false;
  private cell?: { attributes: Attributes; stored?: string; formula?: string };

  constructor(
    file: string,
    part: string,
    private readonly builder: RowBuilder,
    onMerged?: (range: string) => void,
  ) {
    this.xml = new XmlReader(file, part, {
      open: (name, attributes, parent) => {
        this.isBetweenRows = false;
        if (name === 'c' && parent === 'row') this.cell = { attributes };
        else if (name === 'row' && parent === 'sheetData') builder.begin(attributes.r);
        else if (name === 'mergeCell') onMerged?.(attributes.ref ?? '');
        else if (this.cell && name === 'f') this.cell.formula = '';
        else if (this.cell && (name === 'v' || name === 'is')) this.cell.stored = '';
      },
      text: (text, element, parent) => {
        const { cell } = this;
        if (!cell) return;
        if (element === 'f') cell.formula += text;
        else if (element === 'v' || isStringText(element, parent)) cell.stored = (cell.stored ?? '') + text;
        if ((cell.stored?.length ?? 0) + (cell.formula?.length ?? 0) > MAX_CHARACTERS) throw tooLong(file);
      },
      close: (name) => {
        if (name === 'c' && this.cell) {
          const { attributes, stored, formula } = this.cell;
          builder.add(attributes.r, attributes.s, attributes.t, stored, formula);
          this.cell = undefined;
        }
        if (name === 'row') builder.end();
        this.isBetweenRows = name === 'row';
      },
    });
  }

  write(piece: string): void {
    const text = [this.waiting, piece].join('');
    let at = 0;
    for (let end; (end = text.indexOf(ROW_END, at)) >= 0; at = end + ROW_END.length) {
      if (this.isBetweenRows && this.readPlainRow(text, at, end)) continue;
      // Apart, since within a comment these characters end no row.
      this.parse(text.slice(at, end));
      this.xml.write(ROW_END);
    }
    this.waiting = text.slice(at);
    if (this.waiting.length < WAITING_CHARACTERS) return;
    this.parse(this.waiting);
    this.waiting = '';
  }

  end(): void {
    this.parse(this.waiting);
    this.xml.end();
  }

  private parse(text: string): void {
    this.xml.write(text);
    this.isBetweenRows = false;
  }

  private readPlainRow(text: string, start: number, end: number): boolean {
    PLAIN_ROW.lastIndex = start;
    const row = PLAIN_ROW.exec(text);
    if (!row) return false;
    const cells: RegExpExecArray[] = [];
    for (PLAIN_CELL.lastIndex = PLAIN_ROW.lastIndex; PLAIN_CELL.lastIndex < end;) {
      const cell = PLAIN_CELL.exec(text);
      if (!cell) return false;
      cells.push(cell);
    }
    this.builder.begin(row[1]);
    for (const cell of cells) this.builder.add(cell[1], cell[2], cell[3], cell[4] ?? cell[5]);
    this.builder.end();
    return true;
  }
}
