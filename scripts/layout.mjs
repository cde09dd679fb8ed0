// The layout of the source, and the ESLint rule that holds every import to it.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const ROOT = join(import.meta.dirname, '..');

/**
 * For each folder with subfolders: its parts, from the bottom up. A part imports only those before it. Parts in a list of
 * their own import none of each other, "." is the folder's own files, and "*" is every part that is not named.
 */
export const LAYOUT = {
  '': ['server', 'client'],
  'server/src': ['protocol', 'common', 'sql', 'db', 'catalog', ['language', 'folder'], ['lsp', 'engine'], 'cli'],
  'server/src/db': ['common', ['*'], '.'],
  'server/src/db/postgres': ['common', ['server', 'embedded']],
  'server/src/db/files': ['storage', 'formats', 'reader', '.', 's3'],
  'server/src/db/files/storage': ['.', ['*']],
  'server/src/db/files/formats': ['.', 'csv', ['*']],
  'server/src/catalog': [
    ...['diagnostics', 'yaml', 'metadata', 'model', 'schema', 'connections'],
    ...['sources', 'replications', 'workspaces', 'batches', 'checks', '.'],
  ],
  'server/src/language': ['.', 'edits', 'hover', 'names', 'fixes', 'completion', 'grid', 'lineage'],
  'server/src/engine': [
    'target',
    'state',
    'runtime',
    'masks',
    'read',
    'profiling',
    'write',
    'copies',
    'jobs',
    'orchestration',
    '.',
  ],
  'server/src/engine/read': ['.', 'changes'],
  'server/src/engine/write': ['table', 'merge', 'row-hashes', 'strategies', '.'],
  'server/src/engine/jobs': [['*']],
  'server/src/engine/jobs/workspace': [['structure', 'subset'], '.'],
  'server/src/engine/orchestration': [
    'temporal',
    'batches',
    'status',
    'notifications',
    ['executors', 'worker'],
    'schedules',
    '.',
  ],
  'server/src/cli': ['display', 'invocation', 'commands', '.'],
  client: ['src', 'webview'],
  'client/src': ['common', 'catalogs', 'engine', 'jobs', 'panels', 'commands', 'forms', 'views', '.'],
  'client/webview': ['shared', ['*']],
};

function fileOf(importer, specifier) {
  const base = join(dirname(importer), specifier).replace(/\.js$/, '');
  return [`${base}.ts`, join(base, 'index.ts')].find((file) => existsSync(file));
}

/** Why `from` may not import `to`, which is in another folder. */
function layoutProblem(from, to) {
  const [a, b] = [from, to].map((file) => relative(ROOT, dirname(file)).split(sep));
  const depth = a.findIndex((name, index) => name !== b[index]);
  const shared = depth < 0 ? a.length : depth;
  const folder = a.slice(0, shared).join('/');
  const parts = [a[shared] ?? '.', b[shared] ?? '.'];
  const rowOf = (part) => (LAYOUT[folder] ?? []).findIndex((row) => [row].flat().includes(part));
  const [own, other] = parts.map((part) => (rowOf(part) < 0 ? rowOf('*') : rowOf(part)));
  if (own < 0 || other < 0) return `scripts/layout.mjs gives no place to ${parts.join(' and ')} in ${folder}.`;
  return other < own ? undefined : `In ${folder}, "${parts[0]}" may not import "${parts[1]}". See scripts/layout.mjs.`;
}

/** The files by which `file` leads back to `start`. The layout rules out any circle that leaves their folder. */
function circleThrough(file, start, seen = new Set()) {
  if (file === start) return [file];
  if (seen.has(file)) return undefined;
  seen.add(file);
  for (const [, specifier] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.\/[^/']+)'/g)) {
    const next = fileOf(file, specifier);
    const rest = next && circleThrough(next, start, seen);
    if (rest) return [file, ...rest];
  }
  return undefined;
}

export const layoutRule = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const from = context.filename;
    const check = ({ source }) => {
      const to = String(source?.value).startsWith('.') && fileOf(from, source.value);
      if (!to) return;
      const isNeighbour = dirname(to) === dirname(from);
      const circle = isNeighbour && circleThrough(to, from)?.map((file) => relative(dirname(from), file));
      const message = isNeighbour
        ? circle && `This import closes a circle: ${circle.join(', ')}.`
        : layoutProblem(from, to);
      if (message) context.report({ node: source, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};
