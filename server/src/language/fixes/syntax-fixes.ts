import { readDocument } from '../../catalog/yaml/yaml-tree';
import type { Fix, FixContext } from './fix';
import { quoted } from './replace-text';

/** The patterns take quadratic time at worst. */
const MAX_LINE = 2000;

/** Each pattern splits a line into what stays before, the part to change, and the rest. */
const REPAIRS: { title: string; pattern: RegExp; fix: (part: string) => string }[] = [
  { title: 'Put the glob in quotes', pattern: /^( *|.*[{,] *)(\*[^\s:]*)(?=:(?:\s|$))/, fix: quoted },
  { title: 'Indent with spaces', pattern: /^()( *\t\s*)/, fix: (indent) => indent.replaceAll('\t', '  ') },
  {
    title: 'Use plain spaces',
    pattern: /^( *(?:-|[^\s:#]+:)?)((?! )\p{Zs}+)/u,
    fix: (blanks) => ' '.repeat(blanks.length),
  },
  {
    title: 'Put the whole value in quotes',
    pattern: /^( *(?:where|description|businessName): +)((?:'[^']*'|"[^"]*"|[^'"])+?)(?=\s+#|\s*$)/,
    fix: quoted,
  },
];

/** There is no tree to go by, so a repair of the line is tried, and offered if YAML then gets past that line. */
export function repairLine({ found: { file, start: at }, text }: FixContext): Fix[] {
  const lineStart = text.slice(0, at).lastIndexOf('\n') + 1;
  const line = /^[^\r\n]*/.exec(text.slice(lineStart))?.[0] ?? '';
  if (line.length > MAX_LINE) return [];
  return REPAIRS.flatMap(({ title, pattern, fix }) => {
    const [, before = '', part] = pattern.exec(line) ?? [];
    if (part === undefined) return [];
    const start = lineStart + before.length;
    const edit = { file, start, end: start + part.length, text: fix(part) };
    const { problem } = readDocument({ name: file, text: text.slice(0, start) + edit.text + text.slice(edit.end) });
    const lineEnd = lineStart + line.length + edit.text.length - part.length;
    return problem && problem.start <= lineEnd ? [] : [{ title, preferred: true, edits: [edit] }];
  });
}
