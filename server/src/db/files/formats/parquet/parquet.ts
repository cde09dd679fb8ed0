import type { FileFormat } from '../format';

export const parquet: FileFormat = {
  ending: /\.parquet$/i,
  inspect: async (file, request) => (await import('./table.js')).inspectParquet(file, request),
};
