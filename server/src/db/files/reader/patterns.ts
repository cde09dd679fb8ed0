/** The patterns of the option `files`: `*` stands for part of one name, and `**` for any number of folders. */
import { globMatcher } from '../../../common/name-pattern';

const ANY_FOLDERS = '**';

export class PathPattern {
  private readonly steps: (typeof ANY_FOLDERS | ((name: string) => boolean))[];

  constructor(pattern: string) {
    const parts = pattern.split('/');
    if (parts.at(-1) === ANY_FOLDERS) parts.push('*');
    this.steps = parts.map((part) => (part === ANY_FOLDERS ? part : globMatcher(part.split('*'))));
  }

  get isDeep(): boolean {
    return this.steps.length > 1;
  }

  matches(file: string): boolean {
    const fits = (name: string): boolean => this.stepsAfter(name).has(this.steps.length);
    return fits(file) || fits(file.replace(/\.gz$/i, ''));
  }

  /** Whether a file that matches could be in this folder or below it. */
  enters(folder: string): boolean {
    return [...this.stepsAfter(folder)].some((at) => at < this.steps.length);
  }

  /** Each number of steps that the path can have used up. */
  private stepsAfter(path: string): Set<number> {
    let reached = new Set([0]);
    for (const name of path.split('/')) {
      const next = new Set<number>();
      for (const at of reached) {
        const step = this.steps[at];
        if (step === ANY_FOLDERS) {
          next.add(at);
          reached.add(at + 1);
        } else if (step?.(name)) next.add(at + 1);
      }
      reached = next;
    }
    return reached;
  }
}
