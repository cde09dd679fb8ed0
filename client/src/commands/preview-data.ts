import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import type { DataSide } from '../../../server/src/protocol/webviews';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { requireTrust } from '../jobs/trust';
import { showData } from '../panels/data';
import type { Services } from '../services';
import { withoutIcons } from '../wording';
import { answered } from './answered';
import { objectsOf, sourcesOf, type Subject } from './subject';

export async function previewData(services: Services, subject: Subject, from: DataSide): Promise<void> {
  requireTrust();
  const catalog = await chooseCatalog(services.server, subject.folder);
  const object = objectsOf(subject)[0]?.object ?? (await pickObject(services, catalog, sourcesOf(subject)));
  showData(services, catalog.folder, object, from);
}

async function pickObject({ server }: Services, { folder, sources }: CatalogSummary, named: string[]): Promise<string> {
  const names = named.length > 0 ? named : sources.map(({ name }) => name);
  const objects = await Promise.all(names.map((source) => server.request('tidemark/objects', { folder, source })));
  const items = objects.flat().flatMap(({ name, enabled }) => (enabled ? { label: withoutIcons(name), name } : []));
  if (items.length === 0) {
    throw new Failure('There is no enabled object to preview. Run "Tidemark: Extract Metadata", then enable one.');
  }
  return (await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose an object' }))).name;
}
