// What some packages have compiled into their WebAssembly or bundles, where esbuild cannot see it and their own licence
// files do not name it. Look at this list again on upgrading one of them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const part = (name, licence, ...holders) => ({ name, licence, holders });

const POSTGRESQL = part(
  'PostgreSQL',
  'PostgreSQL',
  'PostgreSQL Global Development Group',
  '1994, The Regents of the University of California',
);
const EMSCRIPTEN = [
  part('Emscripten', 'MIT', 'Emscripten authors', 'Joyent, Inc. and other Node contributors'),
  part('musl', 'MIT', 'Rich Felker, et al.'),
];

export const COMPILED_IN = {
  saxes: [part('sax', 'ISC', 'Isaac Z. Schlueter and Contributors')],
  '@electric-sql/pglite': [
    POSTGRESQL,
    ...EMSCRIPTEN,
    part("PostgreSQL's regular expressions", 'Spencer-99', '1998, 1999 Henry Spencer'),
    part("PostgreSQL's regular expressions", 'TCL', '1998 Sun Microsystems, Inc.', '1998, 1999 Scriptics Corporation'),
    part("PostgreSQL's SHA-2", 'BSD-3-Clause', '2000-2001, Aaron D. Gifford'),
    part('Snowball', 'BSD-3-Clause', '2001, Dr Martin Porter', '2002, Richard Boulton'),
    { name: 'ICU', licence: 'Unicode-3.0', text: (folder) => fileInPglite(folder, '/pglite/icu/LICENSE') },
    part('libxml2', 'MIT', 'Daniel Veillard', 'Bjorn Reese', 'The Libxml2 Contributors'),
    part('libxslt', 'MIT', '2001-2002 Daniel Veillard'),
    part('LZ4', 'BSD-2-Clause', 'Yann Collet'),
    part('zlib', 'Zlib', 'Jean-loup Gailly and Mark Adler'),
    part('async-mutex', 'MIT', 'Christian Speckner'),
    part('pg-protocol', 'MIT', 'Brian Carlson'),
    part('tinytar', 'MIT', 'Levko Kravets'),
  ],
  'libpg-query': [
    POSTGRESQL,
    ...EMSCRIPTEN,
    part('libpg_query', 'BSD-3-Clause', 'Lukas Fittl'),
    part('protobuf-c', 'BSD-2-Clause', 'Dave Benson and the protobuf-c authors'),
    part('upb', 'BSD-3-Clause', 'Google LLC'),
    part('xxHash', 'BSD-2-Clause', 'Yann Collet'),
  ],
  'node-sqlite3-wasm': [
    ...EMSCRIPTEN,
    { name: 'SQLite', licence: 'public domain', text: () => 'See https://www.sqlite.org/copyright.html.' },
    part('sql.js', 'MIT', '2017 sql.js authors'),
  ],
};

/** pglite.data is many files end to end, and the script says where each lies. */
function fileInPglite(folder, path) {
  const script = readFileSync(join(folder, 'dist', 'index.cjs'), 'utf8');
  const [, start, end] = new RegExp(`filename:"${path}",start:(\\d+),end:(\\d+)`).exec(script) ?? [];
  if (!end) throw new Error(`PGlite no longer holds ${path}. Bring scripts/notices-compiled-in.mjs up to date.`);
  return readFileSync(join(folder, 'dist', 'pglite.data')).toString('utf8', Number(start), Number(end));
}
