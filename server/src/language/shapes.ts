/** Reads the catalog's zod schema: what may stand at a place, and what it means. */
import * as z from 'zod';

export interface Shape {
  meta: z.GlobalMeta;
  /** A map with fixed keys. */
  keys?: Record<string, z.ZodType>;
  /** A map whose keys are names. */
  record?: { key: z.ZodType; value: z.ZodType };
  item?: z.ZodType;
}

const shapes = new WeakMap<z.core.$ZodType, Shape>();

/** A union has the traits of all its members. */
export function shapeOf(schema: z.core.$ZodType | undefined): Shape {
  if (!(schema instanceof z.ZodType)) return { meta: {} };
  let shape = shapes.get(schema);
  if (!shape) {
    const parts = [...innerSchemas(schema).map(shapeOf), ownShape(schema)];
    shape = parts.reduce((all, part) => ({ ...all, ...part, meta: { ...all.meta, ...part.meta } }));
    shapes.set(schema, shape);
  }
  return shape;
}

export function isMapShape({ keys, record }: Shape): boolean {
  return keys !== undefined || record !== undefined;
}

export function childShape({ keys, record }: Shape, key: string): Shape {
  return shapeOf(keys && Object.hasOwn(keys, key) ? keys[key] : record?.value);
}

function innerSchemas(schema: z.ZodType): readonly z.core.$ZodType[] {
  if (schema instanceof z.ZodOptional) return [schema.unwrap()];
  if (schema instanceof z.ZodPipe) return [schema.in, schema.out];
  return schema instanceof z.ZodUnion ? schema.options : [];
}

function ownShape(schema: z.ZodType): Shape {
  const meta = schema.meta() ?? {};
  if (schema instanceof z.ZodObject) return { meta, keys: schema.shape };
  if (schema instanceof z.ZodArray) return { meta, item: schema.element as z.ZodType };
  if (!(schema instanceof z.ZodRecord)) return { meta };
  return { meta, record: { key: schema.keyType as z.ZodType, value: schema.valueType as z.ZodType } };
}
