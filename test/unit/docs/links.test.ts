import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { pages, proseOf, ROOT } from './pages';

function linksOf(page: string): { file: string; anchor?: string }[] {
  return [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    file: file ? posix.join(posix.dirname(page), file) : page,
    anchor,
  }));
}

function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe('links in the docs', () => {
  it('lead to a file and a heading that exist', () => {
    const broken = pages.flatMap((page) =>
      linksOf(page)
        .filter(({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)))
        .map((link) => ({ page, ...link })),
    );
    assert.deepEqual(broken, []);
  });

  it('lead from the README to every page', () => {
    const linked = new Set(['README.md', ...linksOf('README.md').map(({ file }) => file)]);
    const unlinked = pages.filter((page) => !linked.has(page));
    assert.deepEqual(unlinked, []);
  });

  it('send a contributor to files that exist', () => {
    const named = [...proseOf('docs/contributing.md').matchAll(/`((?:server|client|test|scripts|docs)\/[\w./-]+)`/g)];
    assert.ok(named.length > 10);
    const missing = named.map(([, file = '']) => file).filter((file) => !existsSync(join(ROOT, file)));
    assert.deepEqual(missing, []);
  });
});
