import type { LoadShape, TableState } from '../../state/tables';
import { hasComparableKey, type LoadPlan } from '../plan';
import { sameWatermarkField } from './staleness';

/** How much of the object this load reads. */
export interface ReadScope {
  /** The saved watermark, if this load goes on from it. */
  watermark: string | null;
  /** The files that were read before, if this load passes over them. */
  cursor?: string;
  /** Reasons to read everything that this load leaves for `load --full`. */
  postponed: string[];
  /** Nothing can be read until then. */
  skip?: boolean;
  warning?: string;
}

const EVERYTHING: ReadScope = { watermark: null, postponed: [] };

export function decideScope(plan: LoadPlan, shape: LoadShape, state: TableState, reasons: string[]): ReadScope {
  // Where keys can't be compared by themselves, the rows show which have gone.
  if (plan.full || plan.range || (plan.deletes !== 'ignore' && !hasComparableKey(plan))) return EVERYTHING;
  const onward = { watermark: plan.watermark ? state.watermark : null, cursor: state.lastLoad?.cursor };
  if (reasons.length === 0) return { ...onward, postponed: [] };
  const canGoOn = state.lastLoad !== null && sameWatermarkField(state.lastLoad, shape);
  return distrusted(plan, onward, reasons, canGoOn);
}

/** The scope once the read itself has shown that the source started again. */
export function afterRestart(plan: LoadPlan, scope: ReadScope, reason: string): ReadScope {
  return distrusted(plan, scope, [...new Set([...scope.postponed, reason])], true);
}

function distrusted(
  plan: LoadPlan,
  onward: Pick<ReadScope, 'watermark' | 'cursor'>,
  reasons: string[],
  canGoOn: boolean,
): ReadScope {
  const why = reasons.join(', and ');
  if (plan.object.reread === 'auto' || (onward.watermark === null && onward.cursor === undefined)) {
    return { ...EVERYTHING, warning: `Read everything again, because ${why}.` };
  }
  const waits = `Everything needs reading again, because ${why}. With "reread: manual" that waits for a full load`;
  return canGoOn
    ? { ...onward, postponed: reasons, warning: `${waits}; until then older rows may be missing.` }
    : { ...EVERYTHING, skip: true, warning: `${waits}; until then there is no watermark to go on from.` };
}
