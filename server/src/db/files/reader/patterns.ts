/** The patterns of the option `files`: `*` stands for part of one name, and `**` for any number of folders. */
import { globMatcher } from '../../../common/name-pattern';

const ANY_FOLDERS = '**';

/** As for Spark and pyarrow, `_temporary` holds no data, but `_day=1` is a partition. */
function isAside(folder: string): boolean {
  return folder.startsWith('_') && !folder.includes('=');
}

export class PathPattern {
  private readonly parts: string[];
  private readonly steps: (typeof ANY_FOLDERS | ((name: string) => boolean))[];

  constructor(pattern: string) {
    this.parts = pattern.split('/');
    if (this.parts.at(-1) === ANY_FOLDERS) this.parts.push('*');
    this.steps = this.parts.map((part) => (part === ANY_FOLDERS ? part : globMatcher(part.split('*'))));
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
        const isBarred = at < this.steps.length - 1 && isAside(name) && !this.parts[at]?.startsWith('_');
        if (step === ANY_FOLDERS) {
          if (!isBarred) next.add(at);
          reached.add(at + 1);
        } else if (!isBarred && step?.(name)) next.add(at + 1);
      }
      reached = next;
    }
    return reached;
  }
}
