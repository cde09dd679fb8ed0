/** What a key of the schema can be annotated with. */
import type { z } from 'zod';
import { annotated, type Named } from './values';

export function key<T extends z.ZodType>(schema: T, description: string, fallback?: unknown): T {
  return annotated(schema, { description, ...(fallback === undefined ? {} : { default: fallback }) });
}

export function naming<T extends z.ZodType>(names: Named, schema: T): T {
  return annotated(schema, { names });
}

export function declaring<T extends z.ZodType>(declares: NonNullable<z.GlobalMeta['declares']>, schema: T): T {
  return annotated(schema, { names: declares, declares });
}
