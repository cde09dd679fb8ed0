/** Keyed one-to-one maps of integers, UUIDs and days. */
import { dateText, dayOf } from '../../common/calendar';
import type { MaskSecret } from './secret';

const SMALL = 2 ** 15;
const MIDDLE = 2 ** 31;
const LARGE = 2n ** 63n;
const ROUNDS = 6;
const UUID_ROUNDS = 4;
/** A day is swapped within a block of this many, and so moves by 30 at most. */
const BLOCK_DAYS = 31;
const DAY_MINUTES = 1440;
/** Dates with no time repeat, so their results are kept. */
const [DATE_LENGTH, KEPT_DATES] = [10, 50_000];

/** Sattolo's shuffle of 0 to `size - 1`, which leaves no number in its place. */
function cycleOf(secret: MaskSecret, purpose: string, size: number): Uint16Array {
  const next = Uint16Array.from({ length: size }, (_, index) => index);
  let random: Buffer = Buffer.alloc(0);
  for (let step = 0; step < size - 1; step++) {
    if (step % 8 === 0) random = secret.bytes(purpose, String(step));
    const last = size - 1 - step;
    const other = random.readUInt32BE((step % 8) * 4) % last;
    [next[last], next[other]] = [next[other] ?? 0, next[last] ?? 0];
  }
  return next;
}

/**
 * Keeps each integer among those of its own sign and width, from 16 to 64 bits. So the result fits every type that the
 * value fits, and is the same in all of them. Zero stays. Undefined for a text that is no such integer.
 */
export function integerPermutation(secret: MaskSecret): (text: string) => string | undefined {
  let small: Uint16Array | undefined;
  const table = new Uint16Array(ROUNDS << 16);
  const isFilled = new Uint8Array(ROUNDS << 12);
  // One hash gives the round function for sixteen neighbouring halves.
  const middleRound = (round: number, half: number): number => {
    const block = (round << 12) | (half >> 4);
    if (!isFilled[block]) {
      const random = secret.bytes('permute 32', String(block));
      for (let at = 0; at < 16; at++) table[(block << 4) | at] = random.readUInt16BE(at * 2);
      isFilled[block] = 1;
    }
    return table[(round << 16) | half] ?? 0;
  };
  const middle = (value: number): number => {
    let result = value;
    for (let round = 0; round < ROUNDS; round++) {
      const right = result & 0xffff;
      result = right * 0x10000 + ((result >>> 16) ^ middleRound(round, right));
    }
    // Going on until the result is in the range again keeps the map one-to-one.
    return result >= SMALL && result < MIDDLE ? result : middle(result);
  };
  const large = (value: bigint, low: bigint, high: bigint): bigint => {
    let [left, right] = [Number(value >> 32n), Number(value & 0xffffffffn)];
    for (let round = 0; round < ROUNDS; round++) {
      [left, right] = [right, (left ^ secret.bytes('permute 64', `${round} ${right}`).readUInt32BE()) >>> 0];
    }
    const result = (BigInt(left) << 32n) | BigInt(right);
    return result >= low && result < high ? result : large(result, low, high);
  };
  const positive = (value: number): number => {
    if (value >= SMALL) return middle(value);
    small ??= cycleOf(secret, 'permute 16', SMALL - 1);
    return (small[value - 1] ?? 0) + 1;
  };

  return (text) => {
    const digits = /^[+-]?\d+(?=(\.0*)?$)/.exec(text)?.[0];
    if (digits === undefined) return undefined;
    const number = Number(digits);
    if (number === 0) return '0';
    if (number > 0 && number < MIDDLE) return String(positive(number));
    // A type has one more negative number than positive ones. That one stays too.
    if (number === -SMALL || number === -MIDDLE) return String(number);
    const value = BigInt(digits);
    if (value >= 2n * LARGE || value < -LARGE) return undefined;
    if (value === -LARGE) return digits;
    if (value >= LARGE) return String(large(value, LARGE, 2n * LARGE));
    if (value > 0n) return String(large(value, BigInt(MIDDLE), LARGE));
    if (number < -MIDDLE) return String(-large(-value, BigInt(MIDDLE + 1), LARGE));
    let image = positive(-number);
    if (image === SMALL) image = positive(image);
    return String(-image);
  };
}

/** Keeps a UUID's version and variant. */
export function uuidPermutation(secret: MaskSecret): (text: string) => string {
  const changing = Buffer.from('ffffffffffff0fff3fffffffffffffff', 'hex');
  return (text) => {
    const bytes = Buffer.from(text.replace(/[^\da-f]/gi, ''), 'hex');
    for (let round = 0; round < UUID_ROUNDS; round++) {
      const [changed, other] = round % 2 === 0 ? [0, 8] : [8, 0];
      const random = secret.bytes('permute uuid', `${round} ${bytes.toString('hex', other, other + 8)}`);
      for (let at = changed; at < changed + 8; at++) {
        bytes[at] = (bytes[at] ?? 0) ^ ((random[at] ?? 0) & (changing[at] ?? 0));
      }
    }
    return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  };
}

/** Moves each day to another, and keeps the time. An instant goes by its day in UTC, however it is spelt. */
export function dayPermutation(secret: MaskSecret): (text: string) => string | undefined {
  const blocks = new Map<number, Uint16Array>();
  const moved = (inUtc: number): number => {
    const block = Math.floor(inUtc / BLOCK_DAYS);
    let cycle = blocks.get(block);
    if (!cycle) blocks.set(block, (cycle = cycleOf(secret, `shiftDate ${block}`, BLOCK_DAYS)));
    const place = inUtc - block * BLOCK_DAYS;
    return (cycle[place] ?? place) - place;
  };
  const shift = (text: string): string | undefined => {
    if (text.endsWith('infinity')) return text;
    const [, time] = /^\d{4,}-\d\d-\d\d(.*?)(?: BC)?$/.exec(text) ?? [];
    const day = time === undefined ? undefined : dayOf(text);
    if (time === undefined || day === undefined) return undefined;
    return dateText(day + moved(day + daysAheadInUtc(time)), time);
  };
  const dates = new Map<string, string | undefined>();
  return (text) => {
    if (text.length > DATE_LENGTH) return shift(text);
    let date = dates.get(text);
    if (date === undefined && dates.size < KEPT_DATES) dates.set(text, (date = shift(text)));
    return date ?? shift(text);
  };
}

function daysAheadInUtc(time: string): number {
  const [, hours, minutes, sign, ahead, aheadMinutes = '0'] =
    /(\d\d):(\d\d)[\d:.]* ?([+-])(\d\d):?(\d\d)?$/.exec(time) ?? [];
  if (sign === undefined) return 0;
  const offset = Number(`${sign}1`) * (Number(ahead) * 60 + Number(aheadMinutes));
  return Math.floor((Number(hours) * 60 + Number(minutes) - offset) / DAY_MINUTES);
}
