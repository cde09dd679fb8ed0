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
}

export function prescriptFor({ settings }: Population, side: 'source' | 'target', schema: string): string | undefined {
  const prescript = settings.prescripts[side];
  return typeof prescript === 'object' ? new Map(Object.entries(prescript)).get(schema) : prescript;
}
