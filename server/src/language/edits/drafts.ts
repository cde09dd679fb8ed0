import type { Catalog } from '../../catalog/model/model';
import type { Path } from '../../catalog/yaml/tree';
import { Failure } from '../../protocol/failure';
import type { TextChange } from './detach-aliases';
import { Draft } from './draft';
import { writeDraft } from './write-draft';

/** The drafts of a catalog's files. */
export class Drafts {
  private readonly files = new Map<string, { text: string; root: Draft }>();

  constructor(catalog: Catalog) {
    for (const [name, { text, root, problem }] of catalog.documents) {
      const cause = problem?.message ?? (root?.kind === 'list' || root?.kind === 'scalar' ? 'It is not a map.' : '');
      if (cause) throw new Failure(`Nothing was changed, because ${name} can't be read. Fix it first. ${cause}`);
      this.files.set(name, { text, root: new Draft(text, root) });
    }
  }

  /** Every file that gives the key. */
  holding(path: Path): Draft[] {
    return this.roots().flatMap((root) => (root.at(path).exists() ? root.at(path) : []));
  }

  /** The key in `file`, or else in the first file that has it or its nearest parent. */
  at(path: Path, file?: string): Draft {
    const named = file === undefined ? undefined : this.files.get(file);
    if (named) return named.root.at(path);
    for (let length = path.length; length >= 0; length--) {
      const root = this.roots().find((each) => length === 0 || each.at(path.slice(0, length)).exists());
      if (root) return root.at(path);
    }
    throw new Failure('The folder has no *.catalog.yaml file to change. Add one first.');
  }

  edits(): TextChange[] {
    return [...this.files].flatMap(([name, { text, root }]) => writeDraft(name, text, root));
  }

  private roots(): Draft[] {
    return [...this.files.values()].map(({ root }) => root);
  }
}
