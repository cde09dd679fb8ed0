import { hash } from 'node:crypto';
import { expandVariables } from '../../common/variables';
import { Failure } from '../../protocol/failure';
import type { Project } from '../runtime/project';

const SHORTEST = 16;
const [BLOCK_BYTES, DIGEST_BYTES] = [64, 32];
/** Of a text that is hashed in place. */
const SHORT_BYTES = 1024;

/** What masks are keyed by. Users' stored values depend on every byte that is hashed here. */
export class MaskSecret {
  /** Each begins with the padded key of RFC 2104, and has room for what is hashed after it. */
  private readonly inner = Buffer.alloc(BLOCK_BYTES + SHORT_BYTES, 0x36);
  private readonly outer = Buffer.alloc(BLOCK_BYTES + DIGEST_BYTES, 0x5c);
  /** The start of `inner`, by length. */
  private readonly views: Buffer[] = [];

  constructor(secret: string) {
    if ([...secret].length < SHORTEST) {
      throw new Failure(`"maskSecret" has fewer than ${SHORTEST} characters. Make one with: openssl rand -hex 16`);
    }
    const key = Buffer.byteLength(secret) > BLOCK_BYTES ? hash('sha256', secret, 'buffer') : Buffer.from(secret);
    key.forEach((byte, at) => {
      this.inner[at] = byte ^ 0x36;
      this.outer[at] = byte ^ 0x5c;
    });
  }

  static of({ catalog, variables }: Project): MaskSecret {
    if (catalog.maskSecret === undefined)
      throw new Failure('A mask needs a secret. Set "maskSecret" under "settings".');
    return new MaskSecret(expandVariables(catalog.maskSecret, variables, '"maskSecret"'));
  }

  /** HMAC-SHA-256 of the text alone, which others who have the secret can repeat. */
  hex(text: string): string {
    return this.hmac(text, 'hex');
  }

  /** No value has a NUL, so this shows nothing of what `hex`, or another purpose, gives for one. */
  bytes(purpose: string, text: string): Buffer {
    return Buffer.from(this.hmac(`${purpose}\0${text}`, 'binary'), 'binary');
  }

  /** Tells one secret from another. */
  fingerprint(): string {
    return this.bytes('fingerprint', '').toString('hex', 0, 8);
  }

  /** Gives what `createHmac` gives, in a third of its time, most of which goes into making objects. */
  private hmac(text: string, encoding: 'hex' | 'binary'): string {
    const { inner, outer } = this;
    let message: Buffer;
    if (3 * text.length > SHORT_BYTES) message = Buffer.concat([inner.subarray(0, BLOCK_BYTES), Buffer.from(text)]);
    else {
      const length = BLOCK_BYTES + inner.write(text, BLOCK_BYTES);
      message = this.views[length] ??= inner.subarray(0, length);
    }
    outer.write(hash('sha256', message, 'binary'), BLOCK_BYTES, 'binary');
    return hash('sha256', outer, encoding);
  }
}
