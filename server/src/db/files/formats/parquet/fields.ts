/** A file's top-level fields, and how each is put together from the columns under it. */
import type { SchemaTree } from 'hyparquet';
import { DISTINCT_KEYS } from '../json-scanner';
import type { Cursor } from './cursor';
import { Damage } from './footer';
import { Unsupported, type Leaf } from './pages';
import { scalarOf, type Scalar, type Text } from './scalars';
import type { Unfit } from './times';

const MAX_LEVELS = 200;
const MAX_VALUE_CHARACTERS = 64 * 2 ** 20;

export interface Field extends Omit<Leaf, 'index'> {
  repeated: boolean;
  children: Field[];
  /** The columns under it, or itself. */
  leaves: Leaf[];
}

export class TooLong extends Error {
  readonly megabytes = MAX_VALUE_CHARACTERS / 2 ** 20;
}

export function fieldsOf(root: SchemaTree): Field[] {
  let index = 0;
  const visit = ({ element, children: below }: SchemaTree, outer: Pick<Leaf, 'definition' | 'repetition'>): Field => {
    const repeated = element.repetition_type === 'REPEATED';
    const definition = outer.definition + (element.repetition_type === 'REQUIRED' ? 0 : 1);
    const own = { element, definition, repetition: outer.repetition + (repeated ? 1 : 0) };
    const children = below.map((child) => visit(child, own));
    const leaves =
      element.type && below.length === 0 ? [{ ...own, index: index++ }] : children.flatMap((child) => child.leaves);
    return { ...own, repeated, children, leaves };
  };
  return root.children.map((child) => visit(child, { definition: 0, repetition: 0 }));
}

export function isNested(field: Field): boolean {
  return field.repeated || field.element.type === undefined;
}

function annotation({ element }: Field): string | undefined {
  return element.logical_type?.type ?? element.converted_type;
}

/** Throws `Unsupported`. */
export function typesOf(field: Field): Pick<Scalar, 'type' | 'targetType'> {
  if (!isNested(field)) {
    const { type, targetType } = scalarOf(field.element, false);
    return { type, targetType };
  }
  refuseUnsupported(field);
  return { type: field.repeated ? 'list' : (annotation(field)?.toLowerCase() ?? 'struct'), targetType: 'jsonb' };
}

function refuseUnsupported(field: Field): void {
  const { children, element } = field;
  if (field.definition > MAX_LEVELS) throw new Unsupported(`more than ${MAX_LEVELS} levels of nesting`);
  if (children.length === 0) return void scalarOf(element, true);
  const kind = annotation(field);
  if (kind && !/^(?:LIST|MAP)/.test(kind)) throw new Unsupported(`the type ${kind}`);
  if (new Set(children.map((child) => child.element.name)).size < children.length)
    throw new Unsupported('a struct with two members of one name');
  children.forEach(refuseUnsupported);
}

/** Reads a field's values as JSON. Each read leaves every cursor under it at the next value. */
export class JsonAssembler {
  private flaw: Omit<Unfit, 'written'> | undefined;
  private readonly cursors = new Map<Leaf, Cursor>();
  private readonly read: () => string;

  constructor(
    private readonly field: Field,
    open: (leaf: Leaf, text: Scalar['text']) => Cursor,
  ) {
    for (const leaf of field.leaves) this.cursors.set(leaf, open(leaf, jsonOf(scalarOf(leaf.element, true))));
    this.read = this.value(field);
  }

  next(): Text | null {
    const { field } = this;
    const isNull = !field.repeated && this.first(field).definition() < field.definition;
    const written = this.read();
    const { flaw } = this;
    this.flaw = undefined;
    return isNull ? null : flaw ? { ...flaw, written } : written;
  }

  private first({ leaves }: Field): Cursor {
    return this.cursors.get(leaves[0] as Leaf) as Cursor;
  }

  /** Whether the field is null or empty here, which takes one entry of each column under it. */
  private absence(field: Field): () => boolean {
    const first = this.first(field);
    const all = field.leaves.map((leaf) => this.cursors.get(leaf) as Cursor);
    return () => {
      if (first.definition() >= field.definition) return false;
      for (const cursor of all) if (cursor.next() !== null) throw new Damage('its columns disagree');
      return true;
    };
  }

  private value(field: Field): () => string {
    const content = this.content(field);
    if (field.repeated) return this.repeat(field, content, '[', ']');
    const absent = this.absence(field);
    return () => (absent() ? 'null' : content());
  }

  private repeat(field: Field, item: () => string, open: string, close: string): () => string {
    const [absent, first] = [this.absence(field), this.first(field)];
    return () => {
      if (absent()) return open + close;
      const items: string[] = [];
      let length = 0;
      do {
        const text = item();
        length += text.length + 1;
        if (length > MAX_VALUE_CHARACTERS) throw new TooLong();
        items.push(text);
      } while (first.repetition() === field.repetition);
      return open + items.join(',') + close;
    };
  }

  private content(field: Field): () => string {
    const [only, second] = field.children;
    if (!only) return this.scalar(this.first(field));
    const kind = only.repeated && !second ? annotation(field) : undefined;
    if (kind === 'LIST') return this.list(field, only);
    const [key, value, third] = only.children;
    if (kind?.startsWith('MAP') && key && value && !third && !isNested(key)) return this.map(only, key, value);
    const members = field.children.map((child) => ({
      key: JSON.stringify(child.element.name),
      read: this.value(child),
    }));
    return () => `{${members.map(({ key, read }) => `${key}:${read()}`).join(',')}}`;
  }

  private scalar(cursor: Cursor): () => string {
    return () => {
      const text = cursor.next();
      if (text === null) throw new Damage('its columns disagree');
      if (typeof text === 'string') return text;
      this.flaw ??= { expected: text.expected };
      return JSON.stringify(text.written);
    };
  }

  /** In the layouts of older writers, the repeated field is itself the element. */
  private list(list: Field, repeated: Field): () => string {
    const [element, second] = repeated.children;
    const { name } = repeated.element;
    const isWrapper =
      element && !second && !element.repeated && name !== 'array' && name !== `${list.element.name}_tuple`;
    return isWrapper ? this.repeat(repeated, this.value(element), '[', ']') : this.value(repeated);
  }

  private map(entries: Field, key: Field, value: Field): () => string {
    const [readKey, readValue] = [this.value(key), this.value(value)];
    const keys = new Set<string>();
    const entry = (): string => {
      const written = readKey();
      const name = written[0] === '"' ? written : JSON.stringify(written);
      if (keys.size === keys.add(name).size) this.flaw ??= { expected: DISTINCT_KEYS, isExact: true };
      return `${name}:${readValue()}`;
    };
    const read = this.repeat(entries, entry, '{', '}');
    return () => {
      keys.clear();
      return read();
    };
  }
}

function jsonOf({ text, bare }: Scalar): Scalar['text'] {
  return (raw) => {
    const value = text(raw);
    if (typeof value === 'string') return bare && !/^(?:NaN|-?Infinity)$/.test(value) ? value : JSON.stringify(value);
    // A JSON string has room for nanoseconds and for any year.
    return value.isExact && !bare ? JSON.stringify(value.written) : value;
  };
}
