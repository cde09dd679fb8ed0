import * as vscode from 'vscode';
import type { ObjectSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import { answered } from '../common/ask';
import { objectsOf, sourcesOf, type Subject } from '../common/subject';
import { withoutIcons } from '../common/wording';
import { chooseCatalog } from './choose-catalog';
import type { LanguageServer } from './language-server';

export interface ChosenObject {
  folder: string;
  source: string;
  /** The full name, which is also its selector. */
  object: string;
}

/** Narrows the objects on offer, and says what to do when there is none. */
export interface ObjectFilter {
  accepts(object: ObjectSummary): boolean;
  whenNone: string;
}

export const ENABLED: ObjectFilter = {
  accepts: ({ enabled }) => enabled,
  whenNone: 'There is no enabled object. Run "Tidemark: Extract Metadata", then enable one.',
};

/** The object that a command is about: the subject's first, else the user's pick. */
export async function chooseObject(
  server: LanguageServer,
  subject: Subject,
  filter: ObjectFilter,
): Promise<ChosenObject> {
  const { folder, sources } = await chooseCatalog(server, subject.folder);
  const [named] = objectsOf(subject);
  if (named) return { folder, ...named };

  const names = subject.parts.length > 0 ? sourcesOf(subject) : sources.map(({ name }) => name);
  const lists = names.map(async (source) =>
    (await server.request('tidemark/objects', { folder, source }))
      .filter((object) => filter.accepts(object))
      .map(({ label, name }) => ({
        label: withoutIcons(label),
        description: withoutIcons(source),
        chosen: { folder, source, object: name },
      })),
  );
  const items = (await Promise.all(lists)).flat();
  if (items.length === 0) throw new Failure(filter.whenNone);
  const options = { placeHolder: 'Choose an object', matchOnDescription: true };
  return (await answered(vscode.window.showQuickPick(items, options))).chosen;
}
