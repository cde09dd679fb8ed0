import type { CatalogObject } from '../model/model';
import { placeFor, type Findings } from './findings';

export function deletesWithAppend(object: CatalogObject, findings: Findings): void {
  const { mergeStrategy, deletes = 'ignore' } = object;
  if (mergeStrategy !== 'append' || deletes === 'ignore') return;
  const phrase = (objects: string): string =>
    `\`append\` never removes a row of ${objects}, so it can't have \`deletes: ${deletes}\`. Set \`deletes: ignore\`, or keep deleted rows with \`mergeStrategy: history\`.`;
  findings.forObject(
    object,
    'deletes-with-append',
    object.origins.settings.get('deletes')?.key ?? placeFor(object),
    phrase,
  );
}
