import type { CatalogObject } from '../catalog/model';
import type { JobEvent } from '../protocol/jobs';
import type { JobContext } from './context';

export type Progress = (phase: Extract<JobEvent, { type: 'progress' }>['phase'], rows: number) => void;

/** Tells the job's caller how far the work on an object has come, under the name of its report. */
export function progressOf(context: JobContext, object: CatalogObject, name = object.name): Progress {
  const estimatedRows = object.metadata.estimatedRows ?? null;
  return (phase, rows) => context.emit({ type: 'progress', name, phase, rows, estimatedRows });
}
