import type { Workload } from '../workload';
import { batches } from './batches';
import { loads } from './loads';
import { merges } from './merges';
import { appends, overwrites, subsets } from './populations';

/** Their weights add up to 100. */
export const WORKLOADS: Workload[] = [batches, ...loads, merges, overwrites, appends, subsets];
