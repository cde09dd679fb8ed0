import { Composer, Lexer, Parser, YAMLParseError, type CST, type ParsedNode, type YAMLError } from 'yaml';

/** Well past the depth that a catalog may have, and well short of the one at which the library overflows the stack. */
const MAX_OPEN_NODES = 200;

/** With no later quote in the file, the library runs an open one to the very end and not to the end of its entry. */
const LATER_QUOTES = `\n#"'.`;

interface Parsed {
  contents?: ParsedNode | null;
  /** The first in the text. */
  error?: YAMLError;
}

export function parseYaml(written: string): Parsed {
  // YAML counts a lone carriage return as a line's end, and the library does not.
  const text = written.replace(/\r(?!\n)/g, '\n');
  const { contents, errors } = compose(text);
  const runsToEnd = errors.some(({ code, pos }) => code === 'MISSING_CHAR' && pos[1] >= text.length);
  const bounded = runsToEnd ? compose(text + LATER_QUOTES).errors : [];
  return { contents, error: (bounded.length > 0 ? bounded : errors).toSorted((a, b) => a.pos[0] - b.pos[0])[0] };
}

function compose(text: string): { contents?: ParsedNode | null; errors: YAMLError[] } {
  // The failsafe schema leaves every scalar as text. The library's own check for repeated keys is quadratic.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  try {
    const [first, second] = composer.compose(tokens(text), true, text.length);
    const errors = first?.errors ?? [];
    if (second) errors.push(new YAMLParseError([second.range[0], second.range[1]], 'MULTIPLE_DOCS', ''));
    return { contents: first?.contents, errors };
  } catch (error) {
    if (!(error instanceof YAMLParseError)) throw error;
    return { errors: [error] };
  }
}

/** Ends at the first token that fits nowhere, as each of those after it would cost an error of its own. */
function* tokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    let stray = false;
    for (const token of parser.next(lexeme)) {
      stray ||= token.type === 'error';
      yield token;
    }
    if (stray) break;
    if (parser.stack.length > MAX_OPEN_NODES) {
      throw new YAMLParseError([parser.offset - 1, parser.offset], 'RESOURCE_EXHAUSTION', '');
    }
  }
  yield* parser.end();
}
