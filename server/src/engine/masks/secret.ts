import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import { expandVariables } from '../../common/variables';
import { Failure } from '../../protocol/failure';
import type { Project } from '../runtime/project';

const SHORTEST = 16;

/** What masks are keyed by. Users' stored values depend on every byte that is hashed here. */
export class MaskSecret {
  private readonly key: KeyObject;

  constructor(secret: string) {
    if ([...secret].length < SHORTEST) {
      throw new Failure(`"maskSecret" has fewer than ${SHORTEST} characters. Make one with: openssl rand -hex 16`);
    }
    this.key = createSecretKey(secret, 'utf8');
  }

  static of({ catalog, variables }: Project): MaskSecret {
    if (catalog.maskSecret === undefined)
      throw new Failure('A mask needs a secret. Set "maskSecret" under "settings".');
    return new MaskSecret(expandVariables(catalog.maskSecret, variables, '"maskSecret"'));
  }

  /** HMAC-SHA-256 of the text alone, which others who have the secret can repeat. */
  hex(text: string): string {
    return createHmac('sha256', this.key).update(text).digest('hex');
  }

  /** No value has a NUL, so this shows nothing of what `hex`, or another purpose, gives for one. */
  bytes(purpose: string, text: string): Buffer {
    return createHmac('sha256', this.key).update(`${purpose}\0${text}`).digest();
  }

  /** Tells one secret from another. */
  fingerprint(): string {
    return this.bytes('fingerprint', '').toString('hex', 0, 8);
  }
}
