import type { Source, SourceClock } from '../../db/source';
import type { JobEvent } from '../../protocol/jobs';
import type { LoadPlan } from './plan';
import type { Script } from './script';
import { copyRows } from './stage';

const PROGRESS_EVERY_MS = 200;

export type Progress = (phase: Extract<JobEvent, { type: 'progress' }>['phase'], rows: number) => void;

export interface Transfer {
  read: number;
  clock?: SourceClock;
  warnings: string[];
}

/** Reads the object, from the watermark value `from` if there is one, into `table`. */
export function transfer(
  source: Source,
  script: Script,
  plan: LoadPlan,
  { table, from }: { table: string; from: string | undefined },
  progress: Progress,
): Promise<Transfer> {
  const { object, watermark } = plan;
  const request = {
    object: object.metadata,
    fields: plan.columns.map((column) => column.field),
    descendants: plan.descendants,
    condition: plan.condition,
    watermark: watermark && { field: watermark.column.field, from },
    timezone: object.source.timezone,
    options: object.options,
    format: script.session.copyFormat,
  };
  progress('reading', 0);
  return source.read(request, async (reading) => {
    const timer = setInterval(() => progress('reading', reading.rowsSoFar()), PROGRESS_EVERY_MS);
    try {
      const read = await copyRows(script, plan, table, reading);
      return { read, clock: reading.clock, warnings: reading.warnings };
    } finally {
      clearInterval(timer);
    }
  });
}
