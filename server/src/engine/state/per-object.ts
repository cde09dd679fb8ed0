import type { QueryOptions } from '../../db/session';

/** For a statement that is run for each object: planning it anew would cost more than running it. */
export const PER_OBJECT: QueryOptions = { prepare: true };
