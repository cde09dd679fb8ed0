import { placeInScalar } from '../../catalog/yaml/scalar-place';
import { entriesOf } from '../../catalog/yaml/tree';
import { readDocument } from '../../catalog/yaml/yaml-tree';
import type { Span } from '../../sql/filter';
import { textInside } from '../scalar-text';
import type { FileEdit } from './fix';
import type { Marked } from './marked-node';

/** Replaces a span of a scalar's text, or all of it. The scalar keeps its style if that can hold the new text. */
export function replaceText(
  { node, flow }: Marked,
  text: string,
  span: Span = { start: 0, end: node.text.trimEnd().length },
): FileEdit {
  const place = placeInScalar(node, span);
  if (node.style === 'double') return { ...place, text: textInside(text, node.style) };
  const whole = node.text.slice(0, span.start) + text + node.text.slice(span.end);
  const source = node.source.slice(0, place.start - node.start) + text + node.source.slice(place.end - node.start);
  if (!/\p{Cc}/u.test(text) && (node.style !== 'plain' || readsAs(source, whole, flow))) {
    return { ...place, text: textInside(text, node.style) };
  }
  const end = node.start + node.source.trimEnd().length;
  return { file: node.file, start: node.start, end, text: quoted(whole) };
}

/** In whichever quotes need no escapes, where there are such. */
export function quoted(text: string): string {
  return /["\\]/.test(text) && !/['\p{Cc}]/u.test(text) ? `'${text}'` : JSON.stringify(text);
}

function readsAs(source: string, text: string, flow: boolean): boolean {
  const { root } = readDocument({ name: '', text: flow ? `{ key: ${source} }` : `key: ${source}` });
  const value = entriesOf(root)[0]?.value;
  return value?.kind === 'scalar' && value.text === text;
}
