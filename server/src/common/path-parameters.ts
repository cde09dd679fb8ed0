/** `$name` and `$name$` in the path of a file to write. `$$` is a `$`. */
const PARAMETER = /\$\$|\$([\p{L}_][\p{L}\p{N}_]*)\$?/gu;

export function pathParameters(path: string): { name: string; start: number; end: number }[] {
  return [...path.matchAll(PARAMETER)].flatMap(({ 0: written, 1: name, index }) =>
    name === undefined ? [] : { name, start: index, end: index + written.length },
  );
}

export function fillPath(path: string, valueOf: (name: string) => string): string {
  return path.replace(PARAMETER, (_written, name: string | undefined) => (name === undefined ? '$' : valueOf(name)));
}
