/** The first pass over a file: its dialect, the rows that are no data, and what each column's values can be read as. */
import { createHash } from 'node:crypto';
import { bytesOf } from '../../storage/bytes';
import type { StoredFile } from '../../storage/storage';
import { encodingOf, textOf, Undecodable } from './encoding';
import { layoutOf, SAMPLE_CHARACTERS, type Layout } from './layout';
import type { ProfileRequest } from './options';
import { QuotingEvidence } from './quoting';
import { visitRows } from './rows';
import type { CsvRecord } from './scanner';
import { SimpleRows } from './simple-rows';
import { skimmer } from './skim';
import { surveyRows, type Pass, type Survey } from './survey';
import { explainUndecodable } from './undecodable';

export interface FileProfile extends Survey {
  encoding: string;
  /** Absent for a file with nothing in it. */
  layout?: Layout;
  /** Of the content, if it was asked for. */
  digest: string;
}

export async function profileFile(file: StoredFile, request: ProfileRequest): Promise<FileProfile> {
  const encoding = await encodingOf(file.name, bytesOf(file, request.signal), request.options.encoding);
  try {
    return await profileText(file, encoding, request);
  } catch (error) {
    throw error instanceof Undecodable ? await explainUndecodable(file, encoding, request) : error;
  }
}

async function profileText(file: StoredFile, encoding: string, request: ProfileRequest): Promise<FileProfile> {
  const { options, whole, signal } = request;
  const text = (): AsyncIterable<string> => textOf(bytesOf(file, signal), encoding);
  const layout = await layoutOf(file.name, text, options, request.withheld);
  if (!layout) return { encoding, columns: [], leftOut: new Map(), rows: 0, digest: '' };

  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of bytesOf(file, signal)) {
      if (request.digested) hash.update(chunk);
      yield chunk;
    }
  }
  const quoting = new QuotingEvidence(layout, options);
  const place = { name: file.name, unit: 'line' } as const;
  let characters = 0;
  const firstPass: Pass = (visit, surveying) => {
    const look = (row: CsvRecord): void => {
      characters += row.raw.length;
      quoting.add(row);
      visit(row);
    };
    const simple = whole ? SimpleRows.of(layout, options) : undefined;
    const skim = simple && surveying && skimmer(simple, surveying, options, !quoting.isOpen);
    return visitRows(file.name, textOf(hashed(), encoding), layout, options, look, skim);
  };
  const surveyed = await surveyRows(layout, firstPass, () => whole || characters < SAMPLE_CHARACTERS, request);
  if (quoting.quotesAreText(file.name)) {
    return profileText(file, encoding, { ...request, options: { ...options, quote: null } });
  }
  const survey = await surveyed.finish(place, (visit) => visitRows(file.name, text(), layout, options, visit));
  return { ...survey, encoding, layout, digest: survey.rows === undefined ? '' : hash.digest('base64') };
}
