/** What the user is told before and after a change of level. */
import type { Level, LevelMove, LevelReport } from '../../../server/src/protocol/levels';
import type { Severity } from '../common/notify';
import { counted, listed } from '../common/wording';

export function levelConfirmation(
  preview: LevelReport,
  level: Level,
): { question: string; detail: string; action: string } {
  const moves = preview.objects.filter(({ from, to }) => from !== to);
  const removals = preview.objects.flatMap(({ name, removes }) =>
    removes.length > 0 ? `${name}: ${removes.join(', ')}` : [],
  );
  const loads = moves.filter(({ from, to }) => to === 'managed' || from === 'addressed').length;
  const exempt = preview.objects.filter(({ to }) => to !== level).map(({ name, to }) => `${name}: ${to}`);
  const paragraphs = [
    placeOf(preview),
    removals.length > 0 ? ['This removes:', ...listed(removals, 'object')].join('\n') : 'Nothing is removed.',
    ...(loads > 0 ? [`${counted(loads, 'object')} will be loaded now.`] : []),
    ...(exempt.length > 0 ? [['These keep a level of their own:', ...listed(exempt, 'object')].join('\n')] : []),
  ];
  return {
    question: `Make ${named(takingLevel(preview, level))} ${level}?`,
    detail: paragraphs.join('\n\n'),
    action: removals.length > 0 ? 'Demote' : 'Change Level',
  };
}

export function levelError({ error, objects }: LevelReport): string | undefined {
  const failed = objects.find((move) => move.error !== null);
  const cause = failed && `${failed.name}: ${failed.error}`;
  if (error === null) return cause;
  return cause === undefined || error.includes(cause) ? error : `${cause} ${error}`;
}

export function levelSummary(report: LevelReport, level: Level): { severity: Severity; message: string } {
  const { status } = report;
  const objects = takingLevel(report, level);
  if (status === 'succeeded') {
    const warnings = objects.flatMap((move) => move.warnings);
    const done = `Made ${named(objects)} ${level}.`;
    const message = [done, ...listed(warnings, 'warning'), placeOf(report)].join(' ');
    return { severity: warnings.length > 0 ? 'warning' : 'information', message };
  }
  const outcome = status === 'aborted' ? 'was cancelled' : status;
  const done = `The change to ${level} ${outcome}.`;
  const message = [done, levelError(report), placeOf(report)].filter(Boolean).join(' ');
  return { severity: status === 'failed' ? 'error' : 'warning', message };
}

/** Without the objects of a source that have a level of their own. */
function takingLevel({ objects }: LevelReport, level: Level): LevelMove[] {
  return objects.filter(({ to }) => to === level);
}

function named(moves: LevelMove[]): string {
  const [only] = moves;
  if (!only) return 'the source';
  return moves.length === 1 ? only.name : counted(moves.length, 'object');
}

function placeOf({ environment, target }: LevelReport): string {
  return `Environment ${environment}, target ${target}.`;
}
