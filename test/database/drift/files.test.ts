import assert from 'node:assert/strict';
import { createProject, objectNamed } from '../../support/project';

describe('types that drift with the data of a file', () => {
  it('never narrows a column or respells its text', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    project.catalog({ t: { mergeStrategy: 'direct', candidateKey: ['id'] } });
    const drop = (...rows) => {
      project.write('drops/t.csv', ['id,flag,price,code', ...rows, ''].join('\n'));
      return project.load();
    };
    await drop('1,TRUE,5.75,7', '2,maybe,1.25,8');
    await drop('1,TRUE,5.75,7', '3,FALSE,2,10');
    await drop('4,TRUE,3,9');
    assert.deepEqual(await project.rows('t', 'id, flag, trim_scale(price), code'), [
      ['1', 'TRUE', '5.75', '7'],
      ['2', 'maybe', '1.25', '8'],
      ['3', 'FALSE', '2', '10'],
      ['4', 'TRUE', '3', '9'],
    ]);
  });

  it('rejects a value that does not fit the type that its column has', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    const t = { mergeStrategy: 'direct', candidateKey: ['id'], watermark: 'id' };
    project.catalog({ t });
    const write = (...rows) => project.write('drops/t.csv', ['id;price;n;day;ok', ...rows, ''].join('\n'));
    write('1;1,5;1;31.01.2024;true', '2;2,5;2;31.01.2024;true');
    await project.load();
    write(
      '1;see note;1;31.01.2024;true',
      '2;1.234,5;2,5;01.02.2024 10:00;FALSE',
      '3;1;007;31.01.2024;true',
      '4;1;1;soon;true',
      '5;1;1;31.01.2024;maybe',
      'six;1;1;31.01.2024;true',
    );
    assert.match(await project.loadError(), /line 2, field "price": "see note" is not a number.*"type: text"/);
    project.catalog({ t: { ...t, rejectionThreshold: 5 } });
    assert.equal((await project.load()).rejected, 5);
    assert.deepEqual(await project.rows('t', 'id + 0, price + 0, n + 0, day, not ok'), [
      ['1', '1.5', '1', '2024-01-31 00:00:00', 'f'],
      ['2', '1234.5', '2.5', '2024-02-01 10:00:00', 't'],
    ]);
  });

  for (const settings of [{ mergeStrategy: 'append' }, { mergeStrategy: 'direct', candidateKey: ['a'] }]) {
    for (const [kind, first, second, later] of [
      ['dates', '31.01.2024', '30.01.2024', '29.01.2024'],
      ['times', '1/31/2024 09:30', '1/30/2024 00:00', '1/31/2024 09:31'],
      ['decimals', '1,50', '1.234,5', '15'],
      ['integers', '7', '10', '007'],
    ]) {
      it(`loses and repeats no row under ${settings.mergeStrategy} when ${kind} become text`, async () => {
        const project = await createProject();
        project.env.SHOP_URL = 'csv:drops';
        project.catalog({ t: settings });
        const drop = (...values) => {
          project.write('drops/t.csv', `a;b\n${values.map((value) => `${value};x\n`).join('')}`);
          return project.load();
        };
        await drop(first, second);
        project.catalog({ t: { ...settings, fields: { a: { type: 'text' } } } });
        await drop(first, later, 'Total');
        project.write('drops/t.csv', `a;b;c\n${first};x;y\n${later};x;y\nSum;x;y\n`);
        await project.load();
        const stored = (await project.rows('t', 'a')).flat();
        assert.equal(stored.length, 5, stored.join(' | '));
        assert.ok(
          [later, 'Total', 'Sum'].every((value) => stored.includes(value)),
          stored.join(' | '),
        );
      });
    }
  }

  it('loses and repeats no row when dates in other spellings become text', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    const keyed = { mergeStrategy: 'direct', candidateKey: ['a'] };
    const objects = { named: keyed, log: { mergeStrategy: 'append' }, us: keyed };
    project.catalog(objects);
    for (const name of ['named', 'log']) project.write(`drops/${name}.csv`, 'a;b\n31-Jan-2024;x\n');
    project.write('drops/us.csv', 'a;b\n01/02/2024;jan\n02/01/2024;feb\n01/31/2024;x\n');
    await project.json('load');
    project.write('drops/us.csv', 'a;b\n01/02/2024;jan\n01/31/2024;x\n');
    const fields = { a: { type: 'text' } };
    project.catalog(Object.fromEntries(Object.entries(objects).map(([name, it]) => [name, { ...it, fields }])));
    const run = await project.failedRun();
    for (const name of ['named', 'log']) assert.match(objectNamed(run, name).error ?? '', /can't become text/);
    assert.equal((await project.rows('us', 'a, b')).join(' '), '01/02/2024,jan 01/31/2024,x 2024-02-01,feb');
  });

  it('keeps out a disabled field whose heading changed', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    project.catalog({ '*': { fields: { ssn: false } } });
    project.write('drops/t.csv', 'id,ssn\n1,a\n');
    await project.load();
    project.write('drops/t.csv', 'id,tax_id\n1,a\n');
    assert.match(await project.loadError(), /`ssn` was removed.*set `tax_id` to `false`/);
  });
});
