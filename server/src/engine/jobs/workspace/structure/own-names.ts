/** What Tidemark made in a sandbox is known by its name, which needs no bookkeeping and survives a dump. */
import { createHash } from 'node:crypto';
import { cutName, MAX_NAME_BYTES } from '../../../../catalog/metadata/names';

export const OWN_NAME = /_tm[0-9a-f]{8}$/;

/** Of a check or an index that is made from the source's own text for it. */
export const DEFINED_NAME = /_td[0-9a-f]{8}$/;

export function ownName(table: string, columns: string[], purpose: string): string {
  const digest = createHash('sha256').update(JSON.stringify([table, columns, purpose]));
  const ending = `_tm${digest.digest('hex').slice(0, 8)}`;
  return cutName([table, ...columns, purpose].join('_'), MAX_NAME_BYTES - ending.length) + ending;
}

/** It begins as in the source, so that an application's handling of a violation can still know it. */
export function definedName(table: string, name: string, text: string): string {
  const ending = `_td${createHash('sha256')
    .update(JSON.stringify([table, name, text]))
    .digest('hex')
    .slice(0, 8)}`;
  return cutName(name, MAX_NAME_BYTES - ending.length) + ending;
}
