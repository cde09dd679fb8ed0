import assert from 'node:assert/strict';
import { readSync } from 'node:fs';
import { PrivateFile } from '../../../server/src/db/common/private-file';

describe('a private file', () => {
  it('gives back any range, and holds nothing in the clear', () => {
    const file = new PrivateFile('texts');
    const parts = ['a secret', ' of some length, ', 'and another secret'];
    for (const part of parts) file.append(Buffer.from(part));
    const text = parts.join('');
    for (let at = 0; at < text.length; at++) assert.equal(file.read(at, file.size).toString(), text.slice(at));
    const stored = Buffer.alloc(file.size);
    assert.equal(readSync(Reflect.get(file, 'descriptor') as number, stored, 0, file.size, 0), text.length);
    assert.ok(!stored.includes('secret'));
    file.discard();
  });
});
