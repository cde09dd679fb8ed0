import type { PopulationSettings, Workspace } from '../../catalog/workspace';
import type { Endpoint } from '../../db/endpoint';
import type { PopulateRequest } from '../../protocol/workspaces';
import type { JobContext } from '../context';
import type { Parameters } from '../load/parameters';
import type { Project } from '../project';
import type { Run } from '../run';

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
}

export function prescriptFor({ settings }: Population, side: 'source' | 'target', schema: string): string | undefined {
  const prescript = settings.prescripts[side];
  return typeof prescript === 'object' ? new Map(Object.entries(prescript)).get(schema) : prescript;
}
