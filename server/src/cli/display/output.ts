import { styleText } from 'node:util';
import { printable } from './text';

const LABEL_COLOURS = { error: 'red', warning: 'yellow' } as const;

/** Nothing more can be written, so there is no use in going on. */
export class OutputEnded extends Error {}

/** Standard output or error. All text goes through here, so none of it can steer the terminal. */
export class Output {
  /** Why nothing more can be written, if so. */
  failure?: NodeJS.ErrnoException;
  /** The members of the JSON document whose list is being printed. */
  private begun?: string[];

  constructor(
    readonly stream: NodeJS.WritableStream &
      Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'hasColors' | 'columns' | 'rows'>>,
  ) {
    stream.on('error', (error: NodeJS.ErrnoException) => (this.failure ??= error));
  }

  get isTerminal(): boolean {
    return this.stream.isTTY === true && process.env.TERM !== 'dumb';
  }

  print(text = ''): void {
    this.write(`${printable(text)}\n`);
  }

  /** After `printJsonItems`, it ends that document with the members that were not printed yet. */
  printJson(document: object): void {
    const { begun } = this;
    this.begun = undefined;
    if (!begun) return this.print(indented(document));
    const rest = Object.entries(document).filter(([key, value]) => value !== undefined && !begun.includes(key));
    this.print(rest.length > 0 ? `\n  ],${indented(Object.fromEntries(rest)).slice(1)}` : '\n  ]\n}');
  }

  /** Prints more of the list `key`, in a document that starts with the members of `head`. */
  printJsonItems(head: object, key: string, items: unknown[]): void {
    if (items.length === 0) return;
    const text = indented({ ...(!this.begun && head), [key]: items }).slice(0, -'\n  ]\n}'.length);
    this.write(printable(this.begun ? `,${text.slice(text.indexOf('[') + 1)}` : text));
    this.begun = [...Object.keys(head), key];
  }

  /** Waits until the reader has caught up. */
  async keepPace(): Promise<void> {
    if (!this.failure) await this.flush();
    if (this.failure) throw new OutputEnded();
  }

  labelled(label: keyof typeof LABEL_COLOURS, text: string): void {
    const prefix = `${label}:`;
    const coloured = this.isTerminal && this.stream.hasColors?.();
    this.write(`${coloured ? styleText(LABEL_COLOURS[label], prefix) : prefix} ${printable(text)}\n`);
  }

  /** Takes back the last lines printed. For a terminal only. */
  erase(lines: number): void {
    if (lines > 0) this.write(`\r\x1b[${lines}A\x1b[J`);
  }

  flush(): Promise<void> {
    return new Promise((resolve) => this.stream.write('', () => setImmediate(resolve)));
  }

  private write(text: string): void {
    if (!this.failure) this.stream.write(text);
  }
}

function indented(document: object): string {
  return JSON.stringify(document, undefined, 2);
}

export interface Outputs {
  stdout: Output;
  stderr: Output;
}
