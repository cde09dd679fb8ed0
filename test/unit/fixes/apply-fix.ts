import assert from 'node:assert/strict';
import { quickFixes } from '../../../server/src/language/fixes/quick-fixes';
import { analyse, check } from '../../support/marked-catalog';

/** Checks the marks, applies the first diagnostic's fix of that title, and expects a clean file with all its comments. */
export function applyFix(marked, title, tables) {
  check(marked, tables);
  const before = marked.replace(/«[a-z-]+\||»/g, '');
  const { catalog, analysis } = analyse({ 'main.catalog.yaml': before }, tables);
  const fixes = quickFixes(catalog, analysis, analysis.diagnostics[0]);
  const fix = fixes.find((offered) => offered.title.startsWith(title));
  assert.ok(fix, `"${title}" is not among: ${fixes.map((offered) => offered.title).join('; ')}`);
  const after = fix.edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), before);
  assert.deepEqual(after.match(/# \S+/g), before.match(/# \S+/g));
  if (before.includes('\r\n')) assert.doesNotMatch(after, /(?<!\r)\n/);
  return { text: after, ...check(after, tables) };
}
