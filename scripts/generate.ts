import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { generatedFiles } from './generate-files';

for (const [name, text] of Object.entries(generatedFiles())) {
  const file = path.join(__dirname, '..', name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text);
}
