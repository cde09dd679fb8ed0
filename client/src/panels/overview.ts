import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { OverviewReading, Overviews } from '../jobs/overviews';
import type { Services } from '../jobs/services';
import { showPanel } from './panel';

/** By folder: the row that its page is to turn to next. */
const wanted = new Map<string, string>();

export function showOverview({ activity }: Services, overviews: Overviews, folder: string, row?: string): void {
  if (row !== undefined) wanted.set(folder, row);
  showPanel({ name: 'overview', subject: [folder], title: `Overview: ${basename(folder)}` }, (panel) => {
    let shown: OverviewReading | undefined;
    panel.own(
      activity.watch(panel, folder),
      overviews.onDidOutdate((changed) => changed === folder && panel.tell('changed')),
    );
    return {
      async overview({ again }) {
        shown = await overviews.of(folder, { again });
        const show = wanted.get(folder);
        wanted.delete(folder);
        return { ...shown.overview, show };
      },
      async act({ id }) {
        const action = shown?.actions.get(id);
        if (action) await vscode.commands.executeCommand(`tidemark.${action.command}`, { ...action.part, folder });
      },
    };
  });
}
