/** What the user is told before and after a change of level. */
import type { Level, LevelMove, LevelReport } from '../../../server/src/protocol/levels';
import type { Severity } from '../notify';
import { counted, listed } from '../wording';

export function levelConfirmation(
  preview: LevelReport,
  level: Level,
): { question: string; detail: string; action: string } {
  const moves = preview.objects.filter(({ from, to }) => from !== to);
  const removals = preview.objects.flatMap(({ name, removes }) =>
    removes.length > 0 ? `${name}: ${removes.join(', ')}` : [],
  );
  const loads = moves.filter(({ from, to }) => to === 'managed' || from === 'addressed').length;
  const paragraphs = [
    placeOf(preview),
    removals.length > 0 ? ['This removes:', ...listed(removals, 'object')].join('\n') : 'Nothing is removed.',
    ...(loads > 0 ? [`${counted(loads, 'object')} will be loaded now.`] : []),
  ];
  return {
    question: `Make ${named(preview.objects)} ${level}?`,
    detail: paragraphs.join('\n\n'),
    action: removals.length > 0 ? 'Demote' : 'Change Level',
  };
}

export function levelError({ error, objects }: LevelReport): string | undefined {
  const failed = objects.find((move) => move.error !== null);
  return error ?? (failed && `${failed.name}: ${failed.error}`);
}

export function levelSummary(report: LevelReport, level: Level): { severity: Severity; message: string } {
  const { status, objects } = report;
  if (status === 'succeeded') {
    const warnings = objects.flatMap((move) => move.warnings);
    const done = `${named(objects)} ${objects.length === 1 ? 'is' : 'are'} now ${level}.`;
    const message = [done, ...listed(warnings, 'warning'), placeOf(report)].join(' ');
    return { severity: warnings.length > 0 ? 'warning' : 'information', message };
  }
  const moved = objects.filter((move) => move.status === 'succeeded').length;
  const outcome = status === 'aborted' ? 'was cancelled' : status;
  const done = `The change to ${level} ${outcome}, with ${moved} of ${counted(objects.length, 'object')} done.`;
  const message = [done, levelError(report), placeOf(report)].filter(Boolean).join(' ');
  return { severity: status === 'failed' ? 'error' : 'warning', message };
}

function named(moves: LevelMove[]): string {
  const [only] = moves;
  return only && moves.length === 1 ? only.name : counted(moves.length, 'object');
}

function placeOf({ environment, target }: LevelReport): string {
  return `Environment ${environment}, target ${target}.`;
}
