import type { FileFormat } from '../format';

export const json: FileFormat = {
  ending: /\.(?:json|jsonl|ndjson)(?:\.gz)?$/i,
  isHeaderless: true,
  inspect: async (file, request) => (await import('./table.js')).inspectJson(file, request),
};
