/** Many programs write tab- and pipe-separated text with no quoting at all, so that a quote there is just a character. */
import { Failure } from '../../../../protocol/failure';
import type { Layout } from './layout';
import type { CsvOptions } from './options';
import type { CsvRecord } from './scanner';

/** Gathers what a file's rows, read with quoting, say about whether it has any. */
export class QuotingEvidence {
  /** Whether it needs to see the rows that have quotes. */
  readonly isOpen: boolean;
  private faulty = false;
  private needed = false;
  /** A record whose lines would each be a whole row if its quotes were text. */
  private swallowing?: number;

  constructor(
    private readonly layout: Layout,
    options: CsvOptions,
  ) {
    this.isOpen = options.quote === undefined && '\t|'.includes(layout.delimiter) && !layout.header?.quoted;
  }

  add({ quoted, values, raw, line, faultyQuote }: CsvRecord): void {
    if (!this.isOpen) return;
    if (faultyQuote) this.faulty = true;
    if (!quoted) return;
    const { delimiter, width } = this.layout;
    const lines = raw.split(/[\r\n]+/);
    const splitsEvenly = lines.every((it) => it.split(delimiter).length === width);
    if (lines.length > 1 && width > 1 && splitsEvenly) this.swallowing ??= line;
    else if (values.length === width)
      this.needed ||= lines.length > 1 || !splitsEvenly || quoted.some((index) => values[index]?.includes('"'));
  }

  /** Fails where rows could get lost inside a value. */
  quotesAreText(file: string): boolean {
    if (this.needed) return false;
    if (this.faulty || this.swallowing === undefined) return this.faulty;
    throw new Failure(
      `${file}, line ${this.swallowing}: a quote could start a value of several lines, or be part of the text. ` +
        'Set the option "quote" to double, or to none.',
    );
  }
}
