import type { SourceKind } from '../../db/common/metadata';
import type { Code } from '../diagnostics/codes';
import { diagnostic, type Diagnostic, type Place, type Scope } from '../diagnostics/diagnostic';
import { listed } from '../diagnostics/wording';
import { displayName, entryName } from '../metadata/names';
import type { CatalogObject } from '../model/model';
import type { ReplicatedTable } from '../model/replication';
import type { ResolvedReplication } from '../replications/resolve-replication';
import type { ResolvedSource } from '../sources/resolve-source';
import type { Path, TreeNode } from '../yaml/tree';

type Extras = Partial<Pick<Diagnostic, 'severity' | 'related' | 'facts'>>;

/** Gets the names of the objects concerned, as one phrase. */
type Phrase = (objects: string) => string;

/** Collects what the checks find. A mistake that many objects inherit is reported once, and blocks them all. */
export class Findings {
  private readonly found = new Map<string, { diagnostic: Diagnostic; phrase?: Phrase; subjects: Set<string> }>();

  constructor(
    private readonly sources: ReadonlyMap<string, ResolvedSource>,
    private readonly replications: ReadonlyMap<string, ResolvedReplication> = new Map(),
    /** The values of entries that are known to have no mistake of their own. */
    readonly sound: ReadonlySet<TreeNode> = new Set(),
  ) {}

  /** A mistake in what is written at `path`, which blocks whatever that part of the catalog applies to. */
  atPath(path: Path, code: Code, place: Place, message: string, extras?: Extras): void {
    this.add({ ...diagnostic(code, place, message, this.scopeOf(path)), ...extras });
  }

  /** A mistake that shows only against one object's structure. */
  forObject(object: CatalogObject, code: Code, place: Place, phrase: Phrase, extras?: Extras): void {
    const scope = { source: object.source.name, objects: [object.name] };
    this.add({ ...diagnostic(code, place, phrase(''), scope), ...extras }, phrase, entryName(object.metadata));
  }

  /** A mistake in the settings that one replicated table ends up with. */
  forTable(table: ReplicatedTable, code: Code, place: Place, phrase: Phrase, extras?: Extras): void {
    const scope = { replication: table.replication, objects: [table.name] };
    this.add({ ...diagnostic(code, place, phrase(''), scope), ...extras }, phrase, table.name);
  }

  add(found: Diagnostic, phrase?: Phrase, subject?: string): void {
    const { file, start, end, code, message, scope } = found;
    const { objects, ...owner } = scope;
    const key = JSON.stringify([file, start, end, code, message, owner, !objects]);
    const known = this.found.get(key);
    if (known) for (const name of objects ?? []) known.diagnostic.scope.objects?.push(name);
    const entry = known ?? { diagnostic: found, phrase, subjects: new Set() };
    if (subject !== undefined) entry.subjects.add(subject);
    this.found.set(key, entry);
  }

  kindOf({ source }: Scope): SourceKind | undefined {
    return source === undefined ? undefined : this.sources.get(source)?.kind;
  }

  /** By file, then by position. */
  list(): Diagnostic[] {
    const all = [...this.found.values()].map(({ diagnostic: found, phrase, subjects }) => ({
      ...found,
      message: phrase?.(listed([...subjects])) ?? found.message,
      scope: found.scope.objects ? { ...found.scope, objects: [...new Set(found.scope.objects)] } : found.scope,
    }));
    return all.sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.start - b.start);
  }

  private scopeOf([section, name, key, entry]: Path): Scope {
    if (name === undefined) return {};
    if (section === 'connections') return { connection: name };
    if (section === 'parameters') return { parameter: name };
    if (section === 'warehouses') return { warehouse: name };
    if (section === 'templates') return { template: name };
    if (section === 'workspaces') return { workspace: name };
    if (section === 'batches') return { batch: name };
    if (section === 'notifications') return { notification: name };
    if (section === 'replications') {
      if (key !== 'tables' || entry === undefined) return { replication: name };
      const tables = this.replications.get(name)?.tables ?? [];
      const named = tables.filter(({ entries }) => entries.some((written) => written.key.text === entry));
      return { replication: name, objects: named.map(({ table }) => table.name) };
    }
    const resolved = section === 'sources' ? this.sources.get(name) : undefined;
    if (!resolved) return {};
    if (key === 'defaults') {
      const matched = resolved.objects.filter(({ origins }) => origins.layers.length > 0);
      return { source: name, objects: matched.map((object) => object.name) };
    }
    if (key !== 'objects' || entry === undefined) return { source: name };
    return { source: name, objects: (resolved.matches.get(entry) ?? []).map((object) => displayName(name, object)) };
  }
}

/** Where to mark what an object lacks: on the first of `keys` that it sets, else on its most specific entry. */
export function placeFor({ origins }: CatalogObject, ...keys: string[]): Place {
  const place = keys.map((key) => origins.settings.get(key)?.value).find(Boolean) ?? origins.layers.at(-1)?.key;
  if (!place) throw new Error('An object that no entry matches has no place in the catalog.');
  return place;
}
