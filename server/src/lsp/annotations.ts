import type { ClientCapabilities, Connection } from 'vscode-languageserver';
import { hints, lenses, mergeLenses, runLenses, type Lens, type RunLens } from '../language/annotations';
import type { Catalogs } from './catalogs';
import { onFile } from './open-file';

const TITLES: Record<Lens['action'] | RunLens['action'], string> = {
  populate: 'Populate',
  populateWorkspace: 'Open Form',
  runBatch: 'Run Batch',
  load: 'Load',
  extractMetadata: 'Extract Metadata',
  openMetadataCatalog: 'Open Metadata Catalog',
  previewSource: 'Preview Source',
  previewTarget: 'Preview Loaded',
};
const REFRESH_DELAY_MS = 300;

export function serveAnnotations(connection: Connection, catalogs: Catalogs, client: () => ClientCapabilities): void {
  connection.languages.inlayHint.on(
    onFile(catalogs, ({ snapshot, name, text }, { range }) => {
      const span = { start: text.offsetAt(range.start), end: text.offsetAt(range.end) };
      return hints(snapshot.readable, name, span).map(({ offset, label }) => ({
        position: text.positionAt(offset),
        label,
        paddingLeft: true,
      }));
    }),
  );
  connection.onCodeLens(
    onFile(catalogs, (file) => [
      ...lenses(file.snapshot.readable, file.name).map(({ place, action, source, object }) => ({
        range: file.range(place),
        command: {
          title: TITLES[action],
          command: `tidemark.${action}`,
          arguments: [{ folder: file.folder, source, object }],
        },
      })),
      ...mergeLenses(file.snapshot.readable, file.name).map(({ place, replication, table }) => ({
        range: file.range(place),
        command: {
          title: 'Merge',
          command: 'tidemark.merge',
          arguments: [{ folder: file.folder, replication, table }],
        },
      })),
      ...runLenses(file.snapshot.readable, file.name).map(({ place, action, subject }) => ({
        range: file.range(place),
        command: {
          title: TITLES[action],
          command: `tidemark.${action}`,
          arguments: [{ folder: file.folder, ...subject }],
        },
      })),
    ]),
  );

  // An editor asks again when the file itself changes, but knows nothing of the other files and the metadata.
  let timer: NodeJS.Timeout | undefined;
  catalogs.onDidChange(() => {
    clearTimeout(timer);
    timer = setTimeout(() => refresh(connection, client()), REFRESH_DELAY_MS);
  });
}

function refresh(connection: Connection, { workspace }: ClientCapabilities): void {
  for (const feature of ['inlayHint', 'codeLens'] as const) {
    if (!workspace?.[feature]?.refreshSupport) continue;
    connection
      .sendRequest(`workspace/${feature}/refresh`)
      .catch(() => connection.console.warn(`The editor did not refresh ${feature}.`));
  }
}
