import { isFileSet } from '../../../catalog/model/strategies';
import type { Comparison } from '../../../protocol/runs';
import type { LoadPlan } from '../../read/plan';
import type { RejectedRows } from '../../read/rejected-rows';
import type { MirrorState } from '../../state/tables';
import { strategyNameOf } from '../../write/strategies';
import type { Evidence, NoEvidence } from './changed-rows';

const KEYS_NAMED = 5;
const KINDS = { missing: 'missing from the target', extra: 'only in the target', different: 'different' } as const;

export function rowsAre(count: number): string {
  return count === 1 ? '1 row is' : `${count} rows are`;
}

/** The sentences of the error; none when the two sides agree. */
export function describeDifferences(plan: LoadPlan, comparison: Comparison): string[] {
  const sentences = (['missing', 'extra', 'different'] as const).flatMap((kind) => {
    if (comparison[kind] === 0) return [];
    const named = comparison.differences.filter((difference) => difference.kind === kind).slice(0, KEYS_NAMED);
    const keys = named.map(({ key, fields }) => (fields ? `${key} in ${quoted(fields)}` : key));
    const lead = named.length < comparison[kind] ? ', such as ' : ': ';
    return `${rowsAre(comparison[kind])} ${KINDS[kind]}${keys.length > 0 ? lead : ''}${keys.join('; ')}.`;
  });
  return sentences.length === 0 ? [] : [...sentences, remedy(plan, comparison)];
}

function remedy(plan: LoadPlan, { extra, different }: Comparison): string {
  const { full, object } = plan;
  if (strategyNameOf(plan) === 'append' && different > 0) {
    return '"append" never rewrites a row: delete the altered ones, and a full load adds them again.';
  }
  if (object.loadStrategy === 'log')
    return 'A load brings the changes that are in the log, and "load --full" reads everything again.';
  if (full) return 'A load brings the target up to date.';
  if (extra > 0 && isFileSet(object)) {
    return 'An incremental load keeps the rows of files that were moved away or rewritten. A full load would delete them.';
  }
  return extra > 0 && plan.deletes === 'ignore'
    ? 'An incremental load deletes only with "deletes" set; a full load removes the extra rows, and reads all the others again.'
    : 'A load brings what changed since the last one, and a full load reads everything again.';
}

export function describeUnsettled(plan: LoadPlan, evidence: Evidence, { unsettled = 0 }: Comparison): string[] {
  if (unsettled === 0) return [];
  const count = `${rowsAre(unsettled)} left out, having changed in the source since the last load, going by ${basisOf(evidence)}.`;
  const isUnfollowed = plan.deletes === 'ignore' && !plan.object.deletes && strategyNameOf(plan) !== 'append';
  const unfollowed =
    ' Its loads do not follow deletions, so rows that were deleted earlier are left out too. Set "deletes" to have those found.';
  return [isUnfollowed ? count + unfollowed : count];
}

function basisOf(evidence: Evidence): string {
  if (evidence.by !== 'watermark') return evidence.by === 'files' ? 'the files that it read' : 'transaction ids';
  return `"${evidence.field}"${evidence.from === undefined ? '' : ` from ${evidence.from} on`}`;
}

/** A mirror knows how many rows it left, which shows a lost or an invented one among those that were left out. */
export function describeMiscount(mirror: MirrorState | undefined, comparison: Comparison): string[] {
  const { targetRows, missing, extra, unsettled } = comparison;
  if (!mirror || mirror.deletes === 'ignore' || !unsettled || missing + extra > 0) return [];
  const { rows } = mirror.target;
  return rows === targetRows ? [] : [`${rowsAre(targetRows)} in the target, where the last load left ${rows}.`];
}

export function describeNoEvidence({ obstacle, remedy }: NoEvidence): string {
  return `Every row was compared. Nothing tells which have changed since the last load, because ${obstacle}. ${remedy}`;
}

export function describeAbsent(columns: string[]): string {
  const [noun, pronoun] = columns.length === 1 ? ['column', 'it'] : ['columns', 'them'];
  return `The target's table lacks the ${noun} ${quoted(columns)}. The next load brings ${pronoun}.`;
}

export function describeRejects(rejects: RejectedRows, { extra }: Comparison): string[] {
  if (rejects.count === 0) return [];
  const doubt = rejects.hasUnknownKeys && extra > 0 ? ' A row that only the target has may be one of them.' : '';
  return [`${rejects.describe()} Rejected rows were not compared.${doubt}`];
}

/** A rejected row is not in the target as it is in the source, which only `rejectionThreshold` can allow. */
export function describeExcessRejects({ object }: LoadPlan, { count }: RejectedRows): string[] {
  if (count <= object.rejectionThreshold) return [];
  return [
    `${rowsAre(count)} rejected and can't be loaded, which is more than rejectionThreshold ` +
      `(${object.rejectionThreshold}). Fix the source, or raise the threshold.`,
  ];
}

function quoted(names: string[]): string {
  return names.map((name) => `"${name}"`).join(', ');
}
