import { nameSelector } from '../../../catalog/sources/selectors';
import { Failure } from '../../../protocol/failure';
import type { OperationRequests, StatusLine, StatusReport } from '../../../protocol/operations';
import { systemClock } from '../../runtime/clock';
import type { JobContext } from '../../runtime/context';
import { findStranded } from '../../runtime/known-objects';
import { Project } from '../../runtime/project';
import { withExistingState } from '../../state/existing-state';
import { withheld } from '../../state/run-history';
import { readHistory, statusDetails } from './details';
import { assessLogs } from './logs';
import { NO_RECORDS, readRecords } from './records';
import { assess } from './states';

/** Needs the catalog's files and the target, and nothing of the sources, though it asks those that have a log. */
export async function status(
  { selectors, details }: OperationRequests['status'],
  context: JobContext,
): Promise<StatusReport> {
  const project = await Project.open(context);
  const found = await withExistingState(project.target(), context.signal, async (session) => {
    const read = await readRecords(session, project);
    const history = details ? await readHistory(session) : undefined;
    return { records: read, history, logs: await assessLogs(session, project, read, context.signal) };
  });
  const { records = NO_RECORDS, logs = [] } = found ?? {};
  const now = (context.clock ?? systemClock).now();
  const { assessed, known } = assess(project, records, now);
  const all = [...assessed, ...logs].map(({ line }) => line);
  if (all.length === 0 && !details)
    throw new Failure('The catalog has no enabled object, replicated table or batch to give a state.');
  const chosen =
    selectors.length === 0 ? all : [...new Set(selectors.flatMap((selector) => linesNamed(all, selector)))];
  const guarded = known.filter(({ fields }) => fields.some(({ enabled }) => !enabled));
  const shown = (line: StatusLine): StatusLine =>
    line.error === null ? line : { ...line, error: withheld({ ...line, warnings: [] }, guarded).error };
  const stranded = findStranded(project, records.owners, known).filter(({ isForeign }) => !isForeign);
  return {
    objects: chosen.map(shown),
    leftovers: [...new Set(stranded.map(({ owner }) => owner.object))].sort(),
    ...(details && { details: statusDetails(project, { records, assessed, history: found?.history }, now) }),
    ...project.place,
  };
}

function linesNamed(lines: StatusLine[], selector: string): StatusLine[] {
  const takes = nameSelector(selector);
  // The line of a source whose objects are not known yet stands for them all.
  const found = lines.filter(
    ({ name, kind }) =>
      name === selector || takes(name) || ((kind === 'object' || kind === 'log') && selector.startsWith(`${name}.`)),
  );
  if (found.some(({ kind, name }) => kind !== 'log' || name === selector)) return found;
  throw new Failure(`"${selector}" matches no enabled object, replicated table or batch. Check its spelling.`);
}
