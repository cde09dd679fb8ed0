import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SourceDriver, Writer } from './source';

const nothing = async (): Promise<void> => undefined;

/** The file is an export of the committed rows, written anew before each load. */
export const csvDriver: SourceDriver = {
  isServer: false,
  hasPrimaryKeys: false,
  hasTables: false,
  followsRenames: false,
  async open(table, folder) {
    mkdirSync(join(folder, 'files'));
    const writer: Writer = { clock: async () => Date.now(), apply: nothing };
    return {
      ...writer,
      url: () => 'csv:files',
      begin: async () => ({ ...writer, prepare: nothing, end: nothing }),
      flush() {
        const names = table.fields.map(({ name }) => name);
        const lines = [names, ...table.rows.map(({ values }) => names.map((name) => values[name] ?? ''))];
        writeFileSync(join(folder, 'files', `${table.name}.csv`), lines.map((line) => `${line.join()}\n`).join(''));
      },
      close: nothing,
    };
  },
  close: nothing,
};
