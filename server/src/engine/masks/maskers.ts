/** What each mask makes of a value. Users' stored values depend on these results, so they never change. */
import { createHash } from 'node:crypto';
import type { Mask } from '../../catalog/model/masks';
import type { Value } from '../../db/common/session';
import { typeParts } from '../target/types';
import { dayPermutation, integerPermutation, uuidPermutation } from './permutations';
import type { MaskSecret } from './secret';
import { FIRST_NAMES, LAST_NAMES } from './words';

/** Undefined for a value that is not of the kind that the mask is for. */
export type Masker = (value: string) => Value | undefined;

const ALPHABETS = { digit: '0123456789', upper: 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', lower: 'abcdefghijklmnopqrstuvwxyz' };

/** `type` is that of the values. The secret is asked for only by a mask that needs it. */
export function maskerFor(mask: Mask, type: string, secretOf: () => MaskSecret): Masker {
  const { kind, value = null, length } = mask;
  if (kind === 'none') return (real) => real;
  if (kind === 'blank' || kind === 'value') return () => value;
  const secret = secretOf();
  const wordOf = (words: string[], random: Buffer, at: number): string =>
    words[random.readUInt32BE(at) % words.length] ?? '';
  const maskers: Record<typeof kind, () => Masker> = {
    hash: () => (real) => secret.hex(real).slice(0, length),
    firstName: () => (real) => wordOf(FIRST_NAMES, secret.bytes(kind, real), 0),
    lastName: () => (real) => wordOf(LAST_NAMES, secret.bytes(kind, real), 0),
    name: () => (real) => {
      const random = secret.bytes(kind, real);
      return `${wordOf(FIRST_NAMES, random, 0)} ${wordOf(LAST_NAMES, random, 4)}`;
    },
    // With 64 bits and a name, two of a hundred million addresses are the same with a chance of 1 in 350,000.
    email: () => (real) => {
      const random = secret.bytes(kind, real);
      return `${wordOf(FIRST_NAMES, random, 0).toLowerCase()}.${random.readBigUInt64BE(4).toString(36)}@example.com`;
    },
    scramble: () => (real) => scramble(real, secret.bytes(kind, real)),
    permute: () => (type === 'uuid' ? uuidPermutation(secret) : integerPermutation(secret)),
    shiftDate: () => dayPermutation(secret),
  };
  const masker = maskers[kind]();
  // Only PostgreSQL sends the spaces that fill such a field up.
  const unpadded: Masker = (real) => masker(real.replace(/(?<! ) +$/, ''));
  if (mask.ignores === 'case') return (real) => unpadded(real.toLowerCase());
  return mask.ignores === 'padding' || typeParts(type).base === 'character' ? unpadded : masker;
}

/** Every letter and digit becomes another. Letters beyond a to z become one of those. */
function scramble(real: string, digest: Buffer): string {
  const random =
    real.length <= digest.length
      ? digest
      : createHash('shake256', { outputLength: real.length }).update(digest).digest();
  return real.replace(/[\p{L}\p{M}\p{N}]/gu, (character, at: number) => {
    const alphabet = /\p{N}/u.test(character)
      ? ALPHABETS.digit
      : /\p{Lu}/u.test(character)
        ? ALPHABETS.upper
        : ALPHABETS.lower;
    const step = 1 + ((random[at] ?? 0) % (alphabet.length - 1));
    return alphabet.charAt((alphabet.indexOf(character) + step) % alphabet.length);
  });
}
