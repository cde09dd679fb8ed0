import { createHash } from 'node:crypto';
import type { Catalog } from '../../catalog/model';
import type { Batch } from '../../catalog/workspace';
import { peerTimeoutMs, patienceFrom } from '../../db/peer-timeout';
import { planSteps } from '../batch/steps';
import type { Project } from '../project';
import type { Order } from './contract';

export function orderFor({ catalog, environment, variables }: Project, batch: Batch): Order {
  return {
    batch: batch.name,
    environment,
    digest: catalogDigest(catalog),
    steps: planSteps(catalog, batch, []).map(({ name, step }) => ({ name, continueOnError: step.continueOnError })),
    patienceMs: peerTimeoutMs(patienceFrom(variables)),
  };
}

/** Checkouts differ in their line ends. Metadata files do not count: runs rewrite them, and go by the live source. */
export function catalogDigest({ documents }: Catalog): string {
  const files = [...documents.values()].map(({ name, text }) => [
    name.normalize(),
    text.replace(/\r\n?/g, '\n').trimEnd(),
  ]);
  return createHash('sha256').update(JSON.stringify(files)).digest('hex');
}
