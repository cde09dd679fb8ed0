import type { LoadShape, TableState } from '../state/tables';
import type { LoadPlan } from './plan';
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

export function decideScope(plan: LoadPlan, shape: LoadShape, state: TableState, reasons: string[]): ReadScope {
  const everything = { watermark: null, postponed: [] };
  if (plan.full) return everything;
  const onward = { watermark: plan.watermark ? state.watermark : null, cursor: state.lastLoad?.cursor };
  if (reasons.length === 0) return { ...onward, postponed: [] };

  const why = reasons.join(', and ');
  if (plan.object.reread === 'auto' || (onward.watermark === null && onward.cursor === undefined)) {
    return { ...everything, warning: `Read everything again, because ${why}.` };
  }
  const waits = `Everything needs reading again, because ${why}. With "reread: manual" that waits for "load --full"`;
  return state.lastLoad && sameWatermarkField(state.lastLoad, shape)
    ? { ...onward, postponed: reasons, warning: `${waits}; until then older rows may be missing.` }
    : { ...everything, skip: true, warning: `${waits}; until then there is no watermark to go on from.` };
}
