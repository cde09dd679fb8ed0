import { createHash } from 'node:crypto';
import type { Catalog } from '../../../catalog/model/model';
import type { Batch } from '../../../catalog/model/workspace';
import { peerTimeoutFrom, peerTimeoutMs } from '../../../db/common/peer-timeout';
import type { Project } from '../../runtime/project';
import type { Order } from '../temporal/contract';
import { planSteps } from './steps';

export function orderFor({ catalog, environment, variables }: Project, batch: Batch): Order {
  return {
    batch: batch.name,
    environment,
    digest: catalogDigest(catalog),
    steps: planSteps(catalog, batch, []).map(({ name, step }) => ({ name, continueOnError: step.continueOnError })),
    patienceMs: peerTimeoutMs(peerTimeoutFrom(variables)),
  };
}

/** Checkouts differ in their line ends. Metadata files do not count: runs rewrite them, and go by the live source. */
export function catalogDigest({ documents, sqlFiles }: Catalog): string {
  const queries = [...(sqlFiles ?? [])].map(([name, { text = '' }]) => ({ name, text }));
  const files = [...documents.values(), ...queries].map(({ name, text }) => [
    name.normalize(),
    text.replace(/\r\n?/g, '\n').trimEnd(),
  ]);
  return createHash('sha256').update(JSON.stringify(files)).digest('hex');
}
