import { basename } from 'node:path';
import * as vscode from 'vscode';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import type { Services } from '../jobs/services';
import { withoutIcons } from '../common/wording';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';

export async function selectEnvironment({ server, environments }: Services, subject: Subject): Promise<void> {
  const catalog = await chooseCatalog(server, subject.folder);
  const items = [undefined, ...catalog.environments].map((name) => ({
    label: withoutIcons(name ?? DEFAULT_ENVIRONMENT),
    description: withoutIcons(name === undefined ? '.env' : `.env.${name} over .env`),
    name,
  }));
  const picked = await answered(
    vscode.window.showQuickPick(items, {
      title: `Environment of ${basename(catalog.folder)}`,
      placeHolder: 'Each .env.<name> file beside the catalog is an environment',
    }),
  );
  await environments.choose(catalog.folder, picked.name);
}
