import { cutText } from '../../../common/cut-text';
import { Failure } from '../../../protocol/failure';
import type { LevelRequests } from '../../../protocol/levels';
import type { RowsReport } from '../../../protocol/runs';
import { enabledAmong, fieldsDigested } from '../../profiling/enabled-fields';
import { refuseUnmaskedProfile } from '../../profiling/profile-masks';
import { SAMPLE_CHARACTERS } from '../../profiling/subject';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { checkPage } from '../../runtime/selection';
import { withExistingState } from '../../state/existing-state';
import { readSample } from '../../state/profiles';
import { levelOf, profiledObject } from './profiled-object';

/** One page of the sample that an object's last load kept. */
export async function sample(request: LevelRequests['sample'], context: JobContext): Promise<RowsReport> {
  const { offset, limit } = request;
  checkPage(request);
  const project = await Project.open(context);
  const { object, name } = profiledObject(project, request.object);
  const level = await levelOf(project, object, context.signal);
  if (level === 'addressed') {
    throw new Failure(`${object.name} is addressed, so it keeps no sample. Make it registered or managed.`);
  }
  if (object.sampleProbability === 0) {
    throw new Failure(`${object.name} keeps no sample. Give it a "sampleProbability" above 0, and load it.`);
  }
  const found = await withExistingState(project.target(), context.signal, async (session) => {
    await refuseUnmaskedProfile(session, project, object);
    return readSample(session, name, { offset, limit: limit + 1 });
  });
  if (!found) throw new Failure(`${object.name} has no sample in ${project.targetLabel()} yet. Load it first.`);
  const names = found.columns.map((column) => column.name);
  const enabled = enabledAmong(project, object, { fields: names, excluded: fieldsDigested(object, found.excluded) });
  const shown = <T>(cells: T[]): T[] => cells.filter((_, index) => enabled.has(names[index] ?? ''));
  return {
    columns: shown(found.columns),
    rows: found.rows.slice(0, limit).map((row) => shown(row).map((cell) => cell && cutText(cell, SAMPLE_CHARACTERS))),
    more: found.rows.length > limit,
    ...project.place,
  };
}
