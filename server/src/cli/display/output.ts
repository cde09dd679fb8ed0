import { styleText } from 'node:util';
import { printable } from './text';

const LABEL_COLOURS = { error: 'red', warning: 'yellow' } as const;

/** Standard output or error. All text goes through here, so none of it can steer the terminal. */
export class Output {
  /** Why nothing more can be written, if so. */
  failure?: NodeJS.ErrnoException;

  constructor(readonly stream: NodeJS.WriteStream) {
    stream.on('error', (error: NodeJS.ErrnoException) => (this.failure ??= error));
  }

  get isTerminal(): boolean {
    return this.stream.isTTY && process.env.TERM !== 'dumb';
  }

  print(text = ''): void {
    this.write(`${printable(text)}\n`);
  }

  labelled(label: keyof typeof LABEL_COLOURS, text: string): void {
    const prefix = `${label}:`;
    const coloured = this.isTerminal && this.stream.hasColors();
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

export const stdout = new Output(process.stdout);
export const stderr = new Output(process.stderr);

export function printJson(document: object): void {
  stdout.print(JSON.stringify(document, undefined, 2));
}

/** Exits once the output has left: a pipe takes it at its reader's pace, and a stuck connection must not hold us. */
export async function exitAfterOutput(): Promise<never> {
  await stdout.flush();
  // EPIPE only means that the reader, such as `head`, has seen enough.
  if (stdout.failure && stdout.failure.code !== 'EPIPE') {
    stderr.labelled('error', `The output is incomplete: ${stdout.failure.message}.`);
    process.exitCode = 1;
  }
  await stderr.flush();
  process.exit();
}
