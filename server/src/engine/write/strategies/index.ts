import type { LoadPlan } from '../../read/plan';
import type { WriteStrategy } from '../merge/merge';
import { append } from './append';
import { history } from './history';
import { replace } from './replace';
import { upsert } from './upsert';

/** A merge strategy of the catalog says which rows count. These are the ways in which they are then written. */
const STRATEGIES = { upsert, replace, append, history };

export type StrategyName = keyof typeof STRATEGIES;

export function strategyNameOf({ object, key }: LoadPlan): StrategyName {
  if (object.mergeStrategy === 'append' || object.mergeStrategy === 'history') return object.mergeStrategy;
  return key.length > 0 ? 'upsert' : 'replace';
}

export function strategyOf(plan: LoadPlan): WriteStrategy {
  return STRATEGIES[strategyNameOf(plan)];
}
