/** A source may take an object's types from its last load, in place of a scan. The read then checks each value. */
import { DatabaseFailure } from '../../db/common/database-failure';
import type { LoadPlan } from './plan';

const DATA_EXCEPTION = /^22/;

/** Whether `error` may only mean that a changed row has a value of a new type, so that a scan would get past it. */
export function needsScan({ snapshot, object }: LoadPlan, error: unknown): boolean {
  const isAboutValue = error instanceof DatabaseFailure && DATA_EXCEPTION.test(error.code ?? '');
  return isAboutValue && snapshot.live.get(object.metadata)?.inferred?.isAssumed === true;
}
