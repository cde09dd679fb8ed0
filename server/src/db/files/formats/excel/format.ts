import type { FileFormat } from '../format';

export const excel: FileFormat = {
  // The old kinds are refused by name, which is better than passing them over.
  ending: /\.xls[xmb]?$/i,
  async parts(file, signal) {
    const { openWorkbook } = await import('./workbook.js');
    return (await openWorkbook(file, signal)).sheets.map(({ name }) => name);
  },
  inspect: async (file, request) => (await import('./table.js')).inspectSheet(file, request),
};
