import type { CatalogObject, WorkspaceTable } from '../../../catalog/model/model';
import type { PopulationSettings, Workspace } from '../../../catalog/model/workspace';
import type { Endpoint } from '../../../db/common/connector';
import type { PopulateRequest } from '../../../protocol/workspaces';
import type { Parameters } from '../../read/parameters';
import type { JobContext } from '../../runtime/context';
import type { Project } from '../../runtime/project';
import type { Run } from '../../runtime/run';

/** What all the parts of one `populate` share. */
export interface Population {
  request: PopulateRequest;
  context: JobContext;
  project: Project;
  run: Run;
  workspace: Workspace;
  /** With the run's overrides, but for its parameters. */
  settings: PopulationSettings;
  parameters: Parameters;
  sandbox: Endpoint;
  /** Once planned: the views that could show a masked field. */
  withheld?: WorkspaceTable[];
  /** Once planned: by name, the objects as they are loaded, without the workspace's masks. */
  loaded?: Map<string, CatalogObject>;
}

export function prescriptFor({ settings }: Population, side: 'source' | 'target', schema: string): string | undefined {
  const prescript = settings.prescripts[side];
  return typeof prescript === 'object' ? new Map(Object.entries(prescript)).get(schema) : prescript;
}
