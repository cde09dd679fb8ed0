/** How to take a spelling that can be read in two ways. */
export interface Convention {
  decimal: '.' | ',';
  dayFirst: boolean;
}

/** Also reads the spellings that PostgreSQL gives to a column that it widens to text. */
export const PLAIN: Convention = { decimal: '.', dayFirst: true };
export const CONVENTIONS: Convention[] = [PLAIN, { decimal: ',', dayFirst: true }, { decimal: '.', dayFirst: false }];

/** SQL for a text that is the same for the spellings of one value, such as `31.01.2024` and `2024-01-31`. */
export function meaningOf(text: string, convention: Convention): string {
  const truth = `case when ${text} ~* '^(true|false)$' then lower(${text}) end`;
  return `coalesce(${numberIn(text, convention)}, ${timeIn(text, convention)}, ${truth}, ${text})`;
}

function numberIn(text: string, { decimal }: Convention): string {
  const groups = `${decimal === '.' ? ',' : '.'}'' `;
  const whole = `(0|[1-9][0-9]*|[1-9][0-9]{0,2}([${groups}][0-9]{3})+)`;
  return `(case when ${text} ~ '^-?${whole}([${decimal}][0-9]+)?([eE][-+][0-9]{1,3})?$' and length(${text}) < 1000
  then trim_scale(translate(${text}, '${decimal}${groups}', '.')::numeric)::text end)`;
}

/** The numbers from the year down, without the zeros that a spelling may leave out. */
function timeIn(text: string, { dayFirst }: Convention): string {
  const steps = [
    ['^([0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4})', dayFirst ? '\\3-\\2-\\1' : '\\3-\\1-\\2'],
    ['^([0-9]{4})[./-]0?([0-9]+)[./-]0?([0-9]+)T?', '\\1-\\2-\\3 '],
    [' +0?([0-9]+:)', ' \\1'],
    ['(Z|[+]00(:00)?)$', ''],
    ['([.][0-9]*[1-9])0+$|[.]0+$', '\\1'],
    ['( 0)?(:00)* *$', ''],
  ];
  const meaning = steps.reduce((value, [from, to]) => `regexp_replace(${value}, '${from}', '${to}')`, text);
  return `(case when ${text} ~ '^[0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]' then ${meaning} end)`;
}
