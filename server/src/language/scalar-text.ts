/** Spells text so that YAML reads it back unchanged, in block and in flow style. */
import type { ScalarNode } from '../catalog/yaml/tree';

const PLAIN = /^(?!null$)[\p{L}\p{N}_][\p{L}\p{N}_./$-]*(?: [\p{L}\p{N}_./$-]+)*$/iu;

export function scalarText(text: string, style: ScalarNode['style'] = 'plain'): string {
  if (style === 'plain' && PLAIN.test(text)) return text;
  const single = style === 'single' || (style !== 'double' && text.includes('"'));
  return single && !/\p{Cc}/u.test(text) ? `'${textInside(text, 'single')}'` : JSON.stringify(text);
}

/** A piece of a scalar that is already written in this style. */
export function textInside(text: string, style: ScalarNode['style']): string {
  if (style === 'double') return JSON.stringify(text).slice(1, -1);
  return style === 'single' ? text.replaceAll("'", "''") : text;
}
