import { styleText } from 'node:util';
import { printable } from './text';

const LABEL_COLOURS = { error: 'red', warning: 'yellow' } as const;

/** Standard output or error. All text goes through here, so none of it can steer the terminal. */
export class Output {
  /** Why nothing more can be written, if so. */
  failure?: NodeJS.ErrnoException;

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

  printJson(document: object): void {
    this.print(JSON.stringify(document, undefined, 2));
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

export interface Outputs {
  stdout: Output;
  stderr: Output;
}
