import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import type { JobScope } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { scopeOf } from '../catalogs/job-scope';
import type { Services } from './services';
import { requireTrust } from '../engine/trust';

/** Settles which catalog, environment and secrets a job runs with, and puts what is on screen on disk for it. */
export async function prepareScope(services: Services, folder?: string, { unasked = false } = {}): Promise<JobScope> {
  requireTrust();
  const catalog = await chooseCatalog(services.server, folder);
  if (!unasked) await saveEdits(catalog);
  return scopeOf(services, catalog);
}

async function saveEdits({ folder, files }: CatalogSummary): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || dirname(document.uri.fsPath) !== folder) continue;
    const name = basename(document.uri.fsPath);
    const isRead = files.includes(name) || /^\.env(\.|$)/.test(name);
    // save() also answers false when auto-save got there first.
    if (isRead && !(await document.save()) && document.isDirty) {
      throw new Failure(`${name} could not be saved, so nothing was run. Save it, then try again.`);
    }
  }
}
