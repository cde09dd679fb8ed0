/** What the output channel records of a job. */
import type { JobKind } from '../../../server/src/protocol/jobs';
import type { JobEvent, ObjectReport } from '../../../server/src/protocol/runs';
import { describeSubset } from '../../../server/src/protocol/subset-text';
import { differenceLines, objectCounts, objectStatus, runSummary } from './report-text';

export function eventLines(kind: JobKind, event: JobEvent, dryRun: boolean): string[] {
  switch (event.type) {
    case 'run.started':
      return [`Run ${event.runId}, target ${event.target}`];
    case 'notice':
      return [event.message];
    case 'object.finished':
      return objectLines(kind, event.report, dryRun);
    case 'run.finished':
      // Any other job's run is announced by its command.
      return kind === 'schedule' ? [`[${new Date().toLocaleTimeString()}] ${runSummary(event.report)}`] : [];
    case 'object.progress':
    case 'target.seen':
      return [];
  }
}

function objectLines(kind: JobKind, report: ObjectReport, dryRun: boolean): string[] {
  const counts = objectCounts(kind, report, dryRun);
  const details = [
    ...(report.error === null ? [] : [`error: ${report.error}`]),
    ...report.warnings.map((warning) => `warning: ${warning}`),
    ...(report.methodReason ? [`Every row was read, because ${report.methodReason}.`] : []),
    ...(report.subset?.length ? describeSubset(report.subset) : []),
    ...(report.changes ?? []),
    ...differenceLines(report),
    ...(report.output ? [report.output.trimEnd()] : []),
  ];
  return [
    `  ${report.name}: ${objectStatus(report)}${counts ? `, ${counts}` : ''}`,
    ...details.map((text) => text.replace(/^/gm, '    ')),
  ];
}
