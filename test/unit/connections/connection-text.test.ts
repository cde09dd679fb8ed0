import assert from 'node:assert/strict';
import {
  connectionKind,
  connectionProblem,
  plainPasswordSpan,
} from '../../../server/src/catalog/connections/connection-text';
import { expandVariables, variableNames } from '../../../server/src/common/variables';

describe("a connection's text", () => {
  it('shows its kind unless a variable hides it', () => {
    const texts = ['postgres://h/d', 'postgresql://', 'embedded:${X}', '${URL}', 'oracle://h'];
    assert.deepEqual(texts.map(connectionKind), ['postgres', 'postgres', 'embedded', undefined, undefined]);
  });

  for (const text of [
    '${URL}',
    '${URL:-embedded:x}',
    '${BASE}/shop',
    'embedded:${NAME}',
    'postgres://${U}:${P}@${H:-localhost}:${PORT}/${D}?sslmode=${MODE}',
    'postgres://[::1]:5432,other/d',
    'postgres:///d?host=/run/postgresql',
  ]) {
    it(`accepts ${text}`, () => assert.equal(connectionProblem(text), undefined));
  }

  const wrong: [string, RegExp][] = [
    ['oracle://u:hunter2@h', /oracle:\/\//],
    ['hunter2:x@h', /no connection/],
    ['', /no connection/],
    ['postgres://u:${hunter2@h', /\$\{NAME\}/],
    ['postgres://u:hunter2', /port/],
    ['postgres://u:hunter2/x@h/d', /%40/],
    ['postgres://u:hunter2%@h/d', /%25/],
    ['postgres://h/d?sslmod=require', /"sslmod"/],
    ['postgres://h/d?password=a&hunter2=b', /does not know/],
    ['postgres://h/d?sslmode=on', /verify-full/],
    ['postgres://h/d?gssencmode=require', /gssencmode must be/],
    ['embedded:../x', /name/],
  ];
  for (const [text, message] of wrong) {
    it(`explains ${JSON.stringify(text)} without its password`, () => {
      assert.match(connectionProblem(text) ?? '', message);
      assert.doesNotMatch(connectionProblem(text) ?? '', /hunter/);
    });
  }

  it('finds a password that is written out', () => {
    const password = (text) => {
      const span = plainPasswordSpan(text);
      return span && text.slice(span.start, span.end);
    };
    assert.equal(password('postgres://${U:-me}:p@ss@h:5432/d'), 'p@ss');
    assert.equal(password('postgres://u:a/b@h/d'), 'a/b');
    assert.equal(password('postgres://h/d?password=pw&sslmode=require'), 'pw');
    for (const text of ['postgres://u:${P}@h', 'postgres://u@h:1/d', 'postgres://u:@h', 'postgres://h:1?user=a@b']) {
      assert.equal(password(text), undefined, text);
    }
  });
});

describe('variables', () => {
  const expand = (text, values) => expandVariables(text, (name) => values[name], 'parameter "since"');

  it('fills values and defaults, once', () => {
    assert.equal(expand('${A}|${B:-b}|${C:-c}|${C}|$A', { A: '${B}$&', C: '' }), '${B}$&|b|c||$A');
  });

  it('names an unset variable, its use and where to set it', () => {
    assert.throws(() => expand('${DAY}', {}), { name: 'Failure', message: /DAY.*parameter "since".*\.env/ });
  });

  it('refuses a malformed reference', () => {
    for (const text of ['${A', '${}', '${1A}', '${A:-${B}}']) {
      assert.throws(() => expand(text, { A: 'a', B: 'b' }), /no valid variable/, text);
    }
  });

  it('lists each name once', () => assert.deepEqual(variableNames('${A}${B:-x}${A}'), ['A', 'B']));
});
