/** Which characters an encoding has. Only the server knows its own tables, and it tells only by failing. */
import { quoteText } from '../../../sql/quote';
import type { Value } from '../../common/session';

type Ask = (sql: string) => Promise<Value | undefined>;

export const FIRST_BEYOND_ASCII = 128;

/** For each `n` from 128 to `last`, the text of the UTF-8 that `expression` gives, or nothing where it fails. */
export async function tryCharacters(ask: Ask, expression: string, last: number): Promise<(string | undefined)[]> {
  const body = `declare answers text[] := '{}'; answer text; begin
    for n in ${FIRST_BEYOND_ASCII}..${last} loop
      begin
        answer := pg_catalog.encode(${expression}, 'hex');
      exception when data_exception or syntax_error then
        answer := '';
      end;
      answers := pg_catalog.array_append(answers, answer);
    end loop;
    perform pg_catalog.set_config('tidemark.characters', pg_catalog.array_to_string(answers, ','), false);
  end`;
  await ask(`do ${quoteText(body)}`);
  const found = await ask(`select pg_catalog.current_setting('tidemark.characters')`);
  return (found ?? '').split(',').map((hex) => Buffer.from(hex, 'hex').toString() || undefined);
}

export function isSingleByte(encoding: string): boolean {
  return !/^(UTF8|EUC_|MULE_)/.test(encoding);
}
