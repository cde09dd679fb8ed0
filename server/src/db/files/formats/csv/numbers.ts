export type DecimalMark = '.' | ',';

const SPELLINGS: Record<DecimalMark, RegExp> = {
  '.': /^([-−]?)(0|[1-9]\d*|[1-9]\d{0,2}([, '’\u00a0\u202f])\d{3}(?:\3\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}|(?=\.))(?:\.(\d+))?$/,
  ',': /^([-−]?)(0|[1-9]\d*|[1-9]\d{0,2}([. '’\u00a0\u202f])\d{3}(?:\3\d{3})*)(?:,(\d+))?$/,
};
const LOOSE: Record<DecimalMark, RegExp> = {
  '.': /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$|^[-+]?(?:nan|inf|infinity)$/i,
  ',': /^[-+]?(?:\d+,?\d*|,\d+)(?:e[-+]?\d+)?$|^[-+]?(?:nan|inf|infinity)$/i,
};
const SCIENTIFIC: Record<DecimalMark, RegExp> = {
  '.': /^-?(?:0|[1-9]\d*)(?:\.\d+)?e[-+]?\d{1,3}$/i,
  ',': /^-?(?:0|[1-9]\d*)(?:,\d+)?e[-+]?\d{1,3}$/i,
};
const MAX_LENGTH = 1000;

/** PostgreSQL's spelling of a number that has no leading zero or plus sign to lose. */
export function readNumber(text: string, mark: DecimalMark): string | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const match = SPELLINGS[mark].exec(text);
  if (!match) return SCIENTIFIC[mark].test(text) ? text.replace(',', '.') : undefined;
  const [, sign, whole = '', , fraction] = match;
  return `${sign ? '-' : ''}${whole.replace(/\D/g, '') || '0'}${fraction === undefined ? '' : `.${fraction}`}`;
}

/** For a field that the catalog declares a number, where `007` and `+7` are both seven. */
export function readDeclaredNumber(text: string, mark: DecimalMark): string | undefined {
  return (
    readNumber(text.replace(/^\+(?=\d)/, ''), mark) ?? (LOOSE[mark].test(text) ? text.replace(',', '.') : undefined)
  );
}

export function isBigint(digits: string): boolean {
  return /^-?\d{1,19}$/.test(digits) && BigInt.asIntN(64, BigInt(digits)).toString() === digits;
}
