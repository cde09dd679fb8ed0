import assert from 'node:assert/strict';
import { compareMetadata, describeDrift } from '../../../server/src/catalog/metadata/drift';
import { formatMetadata, parseMetadata } from '../../../server/src/catalog/metadata/metadata-file';

const field = (name, id?, type = 'text') => ({ name, type, targetType: type, nullable: true, ...(id && { id }) });
const table = (name, fields, rest = {}) => ({ schema: 'public', name, kind: 'table', fields, ...rest });
const source = (...objects) => ({ kind: 'postgres' as const, objects });

describe('the metadata file', () => {
  it('keeps all that it is given', () => {
    const metadata = source(
      table('a"\n', [{ ...field('é', 1), comment: '\\' }], {
        estimatedRows: 0,
        comment: 'c',
        primaryKey: ['é'],
        uniqueKeys: [['é']],
        parents: [{ schema: 'public', name: 'b' }],
      }),
      table('b', []),
    );
    assert.deepEqual(parseMetadata(formatMetadata(metadata), 'f'), metadata);
  });

  it('does not change with the order of objects or a little growth', () => {
    const [a, b] = [table('a', []), table('b', [])];
    const text = formatMetadata(source({ ...a, estimatedRows: 12345 }, b));
    assert.equal(formatMetadata(source(b, { ...a, estimatedRows: 12001.5 })), text);
    assert.match(text, /"estimatedRows": 12000,/);
  });

  it('gives each field one line', () => {
    const lines = (...fields) => formatMetadata(source(table('t', fields))).split('\n').length;
    assert.equal(lines(field('a'), field('b')), lines(field('a')) + 1);
  });

  it('says what is damaged', () => {
    const good = formatMetadata(source(table('t', [field('a')])));
    assert.throws(() => parseMetadata(`<<<<<<< HEAD\n${good}`, 'f'), /merge conflict/);
    assert.throws(() => parseMetadata('null', 'f'), /not a JSON object/);
    assert.throws(() => parseMetadata('{}', 'f'), /"version"/);
    assert.throws(() => parseMetadata(good.replace('true', '"yes"'), 'f'), /object number 1/);
  });
});

describe('drift', () => {
  const changes = (before, after) => compareMetadata(source(...before), source(...after)).map(describeDrift);
  const fieldChanges = (before, after) => changes([table('t', before)], [table('t', after)]);

  it('ignores estimates, order and ids', () => {
    const before = table('t', [field('a', 1), field('b', 2)]);
    assert.deepEqual(changes([before], [table('t', [field('b', 1), field('a', 2)], { estimatedRows: 5 })]), []);
  });

  it('reports added, removed, renamed and retyped fields', () => {
    assert.deepEqual(fieldChanges([field('v', 1), field('old', 2)], [field('label', 1, 'bigint'), field('new', 3)]), [
      'public.t: field v was renamed to label.',
      'public.t: field label changed from text to bigint.',
      'public.t: field new (text) was added.',
      'public.t: field old (text) was removed.',
    ]);
  });

  it('sees no rename without ids, or while the old name is in use', () => {
    const added = 'public.t: field b (text) was added.';
    assert.deepEqual(fieldChanges([field('a')], [field('b')]), [added, 'public.t: field a (text) was removed.']);
    assert.deepEqual(fieldChanges([field('a', 1)], [field('b', 1), field('a', 2)]), [added]);
  });

  it('reports objects, and a rename only where one object fits', () => {
    const [a, b, c] = ['a', 'b', 'c'].map((name) => table(name, [field('x', 1)]));
    assert.deepEqual(changes([a], [{ ...a, kind: 'view' }]), ['public.a changed from a table to a view.']);
    assert.match(changes([a], [b]).join(), /^public\.a was renamed to public\.b/);
    assert.deepEqual(changes([a], [b, c]), ['public.b was added.', 'public.c was added.', 'public.a was removed.']);
  });
});
