import assert from 'node:assert/strict';
import fc from 'fast-check';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import { complete } from '../../../server/src/language/completion/complete';
import { quickFixes } from '../../../server/src/language/fixes/quick-fixes';
import { hover } from '../../../server/src/language/hover/hover';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { marked } from '../../support/lsp-marked';
import { check, source } from '../../support/marked-catalog';

const VALID = `parameters: { least: 1 }
settings:
  levels: { lockToManaged: false, default: managed }
${source(`level: registered
defaults: &all { sampleProbability: 0.5 }
objects:
  orders:
    <<: *all
    level: managed # why
    mergeStrategy: incremental
    watermark: at
    where: "größe > $least and status = 'a'"
  customers:
    candidateKey: [id]
    where: >-
      id > 1
    fields: { card: false, name: { type: text } }
  log_*: { level: addressed }`)}`;
const PIECES = ['', ...'x \n\r\t:"\'[]{},#|>-?*!$.', ': ', '- ', '\n      ', '\n---\n', '&a ', '*all', '<<: ', 'null'];

/** Runs each feature at an offset, and expects every place that it gives to lie in the text. */
function useAt(text, offset) {
  const known = marked(`${text.slice(0, offset)}‸${text.slice(offset)}`);
  const { files, catalog, metadata, cursor } = known;
  const analysis = analyseCatalog(catalog, metadata);
  const places = [
    ...complete(files, metadata, cursor).items.map(({ edit }) => edit),
    ...[hover(known, cursor)].flatMap((found) => found?.place ?? []),
    ...analysis.diagnostics.flatMap((found) => quickFixes(catalog, analysis, found)).flatMap(({ edits }) => edits),
  ];
  for (const { start, end } of places) assert.ok(start >= 0 && start <= end && end <= text.length, text);
}

describe('completion, hover and fixes', function () {
  this.timeout(120_000);
  before(loadFilterParser);

  it('answer at the end of every prefix of a valid catalog', () => {
    check(VALID);
    for (let length = 0; length <= VALID.length; length++) useAt(VALID.slice(0, length), length);
  });

  it('answer after any mutation', () => {
    const mutation = fc.tuple(
      fc.noBias(fc.nat(VALID.length)),
      fc.constantFrom(0, 0, 1, 2, 7, 40),
      fc.noBias(fc.constantFrom(...PIECES)),
    );
    const mutations = fc.array(mutation, { minLength: 1, maxLength: 3 });
    const property = fc.property(fc.constantFrom('\n', '\r\n'), mutations, (lineEnd, steps) => {
      let text = VALID.replaceAll('\n', lineEnd);
      for (const [at, removed, piece] of steps) {
        text = text.slice(0, at) + piece + text.slice(at + removed);
        useAt(text, at + piece.length);
      }
    });
    fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) });
  });
});
