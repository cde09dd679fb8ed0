import { drawPlan } from '../../faults/fault';
import { itSurvives } from '../../faults/survives';
import { binaryLogLoads } from '../../faults/workloads/loads';

describe('under a fault of its source, a load by the binary log leaves the target as before or as after', () => {
  const kinds = ['kill', 'terminate', 'cut', 'stall', 'crash'] as const;
  const plans = kinds.map((kind, index) => drawPlan(1, binaryLogLoads, index + 2, { fault: { kind, side: 'source' } }));
  itSurvives([plans], { seed: 1, lanes: 1 });
});
