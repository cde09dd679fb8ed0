import { isAlias, isMap, isScalar, type Alias, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { diagnostic, type Diagnostic, type Place } from '../diagnostics/diagnostic';
import { AbridgedText } from './abridged-text';
import { nearestVersion, rememberVersion } from './recent-versions';
import type { CatalogFile, Entry, ScalarNode, TreeNode } from './tree';
import { parseYaml } from './yaml-parse';
import { describeYamlError } from './yaml-syntax';

export const YAML_LIMITS = { characters: 16_000_000, depth: 64, aliasedValues: 1_000_000 };

export interface CatalogDocument extends CatalogFile {
  /** Absent for an empty file, and for one with a `problem`. */
  root?: TreeNode;
  /** Why the file can't be used at all. */
  problem?: Diagnostic;
}

/** Such a key can take in many entries, and the library judges keys by their length. */
const EXPLICIT_KEY = /^[ \t-]*\?\s/m;

const NULLS = new Set(['', '~', 'null', 'Null', 'NULL']);
const STYLES: Record<string, ScalarNode['style']> = { PLAIN: 'plain', QUOTE_SINGLE: 'single', QUOTE_DOUBLE: 'double' };

/** The only step that reads YAML. It parses only the surroundings of what changed since a recent call. */
export function readDocument(file: CatalogFile): CatalogDocument {
  const builder = new TreeBuilder(file);
  const document = readChange(file) ?? readWith(builder);
  if (document.root && builder.selfContained) rememberVersion({ ...file, root: document.root });
  return document;
}

/** Gives what `readDocument` gives, from the whole text. */
export function readAfresh(file: CatalogFile): CatalogDocument {
  return readWith(new TreeBuilder(file));
}

function readChange(file: CatalogFile): CatalogDocument | undefined {
  const older = file.text.length > YAML_LIMITS.characters ? undefined : nearestVersion(file);
  if (!older) return undefined;
  if (older.text === file.text) return { ...file, root: older.root };
  const abridged = new AbridgedText(older.text, older.root, older.change, file.text);
  if (abridged.text.length === file.text.length || EXPLICIT_KEY.test(abridged.text)) return undefined;
  const builder = new TreeBuilder({ name: file.name, text: abridged.text });
  const { root, problem } = readWith(builder);
  if (!builder.selfContained) return undefined;
  if (problem) {
    const start = abridged.locate(problem);
    if (start === undefined) return undefined;
    return { ...file, problem: { ...problem, start, end: start + problem.end - problem.start } };
  }
  const whole = root && abridged.restore(root);
  return whole && { ...file, root: whole };
}

function readWith(builder: TreeBuilder): CatalogDocument {
  try {
    return { ...builder.file, root: readTree(builder) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...builder.file, problem: diagnostic(error.code, error.place, error.message, {}) };
  }
}

function readTree(builder: TreeBuilder): TreeNode | undefined {
  const { file } = builder;
  if (file.text.length > YAML_LIMITS.characters) {
    const message = `This file has more than ${YAML_LIMITS.characters} characters. Split it into several catalog files.`;
    throw new Refusal('file-too-complex', { file: file.name, start: 0, end: 0 }, message);
  }
  const { contents, error } = parseYaml(file.text);
  if (error) {
    const { code, place, message } = describeYamlError(file, error);
    throw new Refusal(code, place, message);
  }
  return contents ? builder.build(contents, 0) : undefined;
}

class Refusal extends Error {
  constructor(
    readonly code: 'yaml-syntax' | 'file-too-complex',
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

class TreeBuilder {
  /** No anchor, tag or merge was met, so each entry's meaning lies in its own text. */
  selfContained = true;
  private readonly anchors = new Map<string, { node: TreeNode; size: number }>();
  private written = 0;
  private aliased = 0;

  constructor(readonly file: CatalogFile) {}

  build(node: ParsedNode, depth: number): TreeNode {
    if (isAlias(node)) return this.follow(node);
    if (depth > YAML_LIMITS.depth) {
      const message = `This is nested more than ${YAML_LIMITS.depth} levels deep. Look for brackets left open.`;
      throw new Refusal('file-too-complex', this.place(node), message);
    }
    if (node.tag && !node.tag.startsWith('tag:yaml.org,')) {
      const message = 'YAML takes a leading `!` for a tag and drops it. Put the whole value in quotes.';
      throw new Refusal('yaml-syntax', this.place(node), message);
    }
    if (node.anchor ?? node.tag) this.selfContained = false;
    const before = this.written++ + this.aliased;
    const built = this.convert(node, depth + 1);
    if (node.anchor) this.anchors.set(node.anchor, { node: built, size: this.written + this.aliased - before });
    return built;
  }

  private convert(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): TreeNode {
    const { file, start, end } = this.place(node);
    if (isScalar(node)) {
      const scalar = this.scalar(node);
      const isNull = scalar.style === 'plain' && NULLS.has(scalar.text) && !node.tag?.endsWith(':str');
      return isNull ? { kind: 'null', file, start, end, blank: scalar.text === '' } : scalar;
    }
    const flow = node.flow === true;
    if (isMap(node)) return { kind: 'map', file, start, end, flow, entries: this.entries(node, depth) };
    return { kind: 'list', file, start, end, flow, items: node.items.map((item) => this.build(item, depth)) };
  }

  private scalar(node: Scalar.Parsed): ScalarNode {
    const { file, start, end } = this.place(node);
    const style = STYLES[node.type ?? 'PLAIN'] ?? 'block';
    const source = this.file.text.slice(start, end);
    const scalar: ScalarNode = { kind: 'scalar', file, start, end, text: node.source, style, source };
    if (style !== 'plain') return scalar;
    const comment = /[ \t]+#[^\r\n]*/y;
    comment.lastIndex = end;
    const trailer = comment.exec(this.file.text)?.[0];
    return trailer === undefined ? scalar : { ...scalar, trailer };
  }

  private entries(map: YAMLMap.Parsed, depth: number): Entry[] {
    const entries = map.items.map((pair): Entry => {
      const key = this.key(pair.key, depth);
      if (!pair.value)
        return { key, value: { kind: 'null', file: key.file, start: key.end, end: key.end, blank: true } };
      const value = this.build(pair.value, depth);
      return isAlias(pair.value) ? { key, value, alias: this.place(pair.value) } : { key, value };
    });
    if (!entries.some(isMerge)) return entries;
    this.selfContained = false;
    return applyMerges(entries);
  }

  private key(node: ParsedNode, depth: number): ScalarNode {
    const key = this.build(node, depth);
    if (key.kind === 'scalar') return key;
    // A field or a table may well be called `null`.
    if (isScalar(node)) return this.scalar(node);
    throw new Refusal('yaml-syntax', this.place(node), 'A key must be a name. Put it in quotes if it has brackets.');
  }

  private follow(alias: Alias.Parsed): TreeNode {
    const anchor = this.anchors.get(alias.source);
    if (!anchor) {
      const message = 'This alias has no anchor before it in the file. If it is a glob, put it in quotes.';
      throw new Refusal('yaml-syntax', this.place(alias), message);
    }
    this.aliased += anchor.size;
    if (this.aliased > YAML_LIMITS.aliasedValues) {
      const message = `Aliases here stand for more than ${YAML_LIMITS.aliasedValues} values. Use \`defaults\` or a glob.`;
      throw new Refusal('file-too-complex', this.place(alias), message);
    }
    return anchor.node;
  }

  private place({ range }: ParsedNode): Place {
    return { file: this.file.name, start: range[0], end: range[1] };
  }
}

function isMerge({ key }: Entry): boolean {
  return key.text === '<<' && key.style === 'plain';
}

/** A map's own keys beat merged ones, and an earlier merged map beats a later one. */
function applyMerges(entries: Entry[]): Entry[] {
  const taken = new Set(entries.map((entry) => entry.key.text));
  return entries.flatMap((entry) => {
    if (!isMerge(entry)) return [entry];
    return (entry.value.kind === 'list' ? entry.value.items : [entry.value]).flatMap((map) => {
      if (map.kind !== 'map') throw new Refusal('yaml-syntax', entry.key, '`<<` takes a map or a list of maps.');
      const fresh = map.entries.filter(({ key }) => !taken.has(key.text));
      for (const { key } of fresh) taken.add(key.text);
      return fresh.map((merged) => ({ ...merged, mergedAt: entry.key }));
    });
  });
}
