import type { ErrorCode, YAMLError } from 'yaml';
import type { Place } from '../diagnostics/diagnostic';
import type { CatalogFile } from './tree';

const QUOTE_IT = 'Put the whole value in quotes, or write it below `>-`.';

/** Slips that the library stumbles over only later, often on the next line. A pattern gives a line's start, then the slip. */
const SLIPS = [
  {
    pattern: /^( *)(\*[^\s:]*):(?:\s|$)/,
    message: 'YAML takes a leading `*` for an alias. Write a glob in quotes, as "*".',
  },
  {
    pattern: /^( *(?:-|[^\s:#]+:)?)((?! )\p{Zs})/u,
    message: 'This looks like a space, but is another character, as in text copied from a web page. Type a space.',
  },
  { pattern: /^()(```)/, message: "This is Markdown's code fence, not YAML. Remove the line, and its twin." },
];

/** The library's own texts can quote the file, and the line at fault may hold a password. */
const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: 'an alias or anchor has no name. Write a glob in quotes, as "*".',
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts an escape. Double it, or use single quotes.',
  BAD_INDENT: 'this is not indented like its neighbours, or a bracket before it is still open.',
  BAD_SCALAR_START: `a value can't start with this character. ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `a line below is indented too far, or the value holds ": ". Fix the indentation, or quote the value.`,
  MULTILINE_IMPLICIT_KEY: 'a key must be followed by a colon and a space on its own line.',
  MULTIPLE_DOCS: 'a catalog file holds one document. Remove the `---`, or move what follows to another file.',
  TAB_AS_INDENT: 'a tab is used to indent. Use spaces.',
  UNEXPECTED_TOKEN: `this text was not expected here. Check the indentation and brackets; if a value only starts with a quoted part, quote all of it.`,
};

export function describeYamlError(
  file: CatalogFile,
  error: YAMLError,
): { code: 'yaml-syntax' | 'file-too-complex'; place: Place; message: string } {
  const start = Math.min(error.pos[0], file.text.length);
  const slip = slipNear(file, start);
  if (slip) return { code: 'yaml-syntax', ...slip };
  const line = /^[^\r\n]*/.exec(file.text.slice(start, error.pos[1]))?.[0] ?? '';
  const place = { file: file.name, start, end: start + line.length };
  if (error.code === 'RESOURCE_EXHAUSTION') {
    return { code: 'file-too-complex', place, message: 'This is nested too deeply. Look for brackets left open.' };
  }
  const explanation = EXPLANATIONS[error.code] ?? `${error.message.replace(/: .*/s, '')}.`;
  return { code: 'yaml-syntax', place, message: `This is not valid YAML: ${explanation}` };
}

function slipNear({ name, text }: CatalogFile, offset: number): { place: Place; message: string } | undefined {
  const startOfLine = (at: number): number => text.slice(0, Math.max(at, 0)).lastIndexOf('\n') + 1;
  const own = startOfLine(offset);
  for (const lineStart of [startOfLine(own - 1), own]) {
    for (const { pattern, message } of SLIPS) {
      const [, before = '', slip] = pattern.exec(text.slice(lineStart)) ?? [];
      const start = lineStart + before.length;
      if (slip) return { place: { file: name, start, end: start + slip.length }, message };
    }
  }
  return undefined;
}
