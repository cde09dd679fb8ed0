import type { JobEvent } from '../../protocol/runs';
import type { Output } from './output';
import { widthOf } from './table';
import { counted, grouped, printableLine } from './text';

type ObjectProgress = Extract<JobEvent, { type: 'object.progress' }>;

const BAR_WIDTH = 20;
const REDRAW_MS = 100;
const PLAIN_LINE_MS = 10_000;

/** Shows a job's events on standard error: bars that vanish on a terminal, plain lines in a log. */
export class Progress {
  private readonly active = new Map<string, ObjectProgress>();
  private readonly timer: NodeJS.Timeout;
  private total = 0;
  private done = 0;
  private drawnLines = 0;

  /** `heading` takes the line that names the run's environment and target, which belongs with its result. */
  constructor(
    private readonly heading: Output,
    private readonly stderr: Output,
  ) {
    this.timer = setInterval(() => this.tick(), stderr.isTerminal ? REDRAW_MS : PLAIN_LINE_MS).unref();
  }

  show(event: JobEvent): void {
    switch (event.type) {
      case 'run.started':
        this.total = event.objects.length;
        this.done = 0;
        return this.say(this.heading, `Environment: ${event.environment}. Target: ${event.target}.`);
      case 'run.finished':
        this.total = 0;
        return this.erase();
      case 'notice':
        if (!event.warning) return this.say(this.stderr, event.message);
        this.erase();
        return this.stderr.labelled('warning', event.message);
      case 'object.progress':
        return void this.active.set(event.name, event);
      case 'object.finished':
        this.active.delete(event.report.name);
        this.total = Math.max(this.total, ++this.done);
        if (!this.stderr.isTerminal)
          this.say(this.stderr, `${this.tally()} ${event.report.name} ${event.report.status}`);
    }
  }

  end(): void {
    clearInterval(this.timer);
    this.erase();
  }

  private say(output: Output, text: string): void {
    this.erase();
    output.print(text);
  }

  private tick(): void {
    if (this.stderr.isTerminal) return this.draw();
    for (const object of this.active.values()) this.stderr.print(describe(object));
  }

  private draw(): void {
    if (this.total === 0) return;
    const { columns, rows } = this.stderr.stream;
    const objects = [...this.active.values()].map((object) => `${bar(shareOf(object))} ${describe(object)}`);
    // Only what is still on the screen, a row a line, can be erased again.
    const lines = [`${bar(this.done / this.total)} ${this.tally()}`, ...objects].slice(0, (rows || 24) - 1);
    this.say(this.stderr, lines.map((line) => clip(line, (columns || 80) - 1)).join('\n'));
    this.drawnLines = lines.length;
  }

  private erase(): void {
    this.stderr.erase(this.drawnLines);
    this.drawnLines = 0;
  }

  private tally(): string {
    return `[${this.done}/${this.total}]`;
  }
}

function describe({ name, phase, rows, estimatedRows }: ObjectProgress): string {
  if (phase === 'waiting') return printableLine(`${name} waiting`);
  const estimate = phase === 'reading' && estimatedRows && estimatedRows > rows;
  const amount = estimate ? `${grouped(rows)} of about ${counted(estimatedRows, 'row')}` : counted(rows, 'row');
  return printableLine(`${name} ${phase} ${amount}`);
}

function shareOf({ phase, rows, estimatedRows }: ObjectProgress): number {
  if (phase === 'merging' || phase === 'comparing') return 1;
  return estimatedRows ? Math.min(rows / estimatedRows, 1) : 0;
}

function bar(share: number): string {
  return '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
}

function clip(line: string, width: number): string {
  const characters = [...line].slice(0, width);
  while (widthOf(characters.join('')) > width) characters.pop();
  return characters.join('');
}
