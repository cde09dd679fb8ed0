import { jsonSchema } from './generate-json-schema';
import { diagnosticsReference, keysReference } from './generate-references';

/** What `npm run generate` writes, by path from the repository's root. */
export function generatedFiles(): Record<string, string> {
  return {
    'schemas/catalog.schema.json': `${JSON.stringify(jsonSchema(), null, 2)}\n`,
    'docs/reference/keys.md': keysReference(),
    'docs/reference/diagnostics.md': diagnosticsReference(),
  };
}
