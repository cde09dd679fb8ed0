import type * as vscode from 'vscode';

/** A secret belongs to one catalog, so that another cannot read it by using the same `${NAME}`. */
export interface SecretOwner {
  folder: string;
  environment?: string;
}

/** Values for `${NAME}` in VS Code's secret storage. */
export class Secrets {
  constructor(private readonly storage: vscode.SecretStorage) {}

  async set(owner: SecretOwner, name: string, value: string): Promise<void> {
    await this.storage.store(storageKey(owner, name), value);
  }

  async remove(owner: SecretOwner, name: string): Promise<void> {
    await this.storage.delete(storageKey(owner, name));
  }

  /** An environment's secrets are laid over the default ones, as `.env.<name>` is over `.env`. */
  async values(owner: SecretOwner, names: string[]): Promise<Record<string, string>> {
    const entries: [string, string][] = [];
    for (const name of names) {
      const value =
        (await this.storage.get(storageKey(owner, name))) ??
        (await this.storage.get(storageKey({ folder: owner.folder }, name)));
      if (value !== undefined) entries.push([name, value]);
    }
    return Object.fromEntries(entries);
  }
}

function storageKey({ folder, environment }: SecretOwner, name: string): string {
  return JSON.stringify([folder, environment ?? null, name]);
}

/** A name for `${NAME}` that is made of the words. */
export function unusedVariable(words: string, taken: string[]): string {
  const base = words.toUpperCase().replace(/\W|^(?=\d)/g, '_');
  let name = base;
  for (let suffix = 2; taken.includes(name); suffix++) name = `${base}_${suffix}`;
  return name;
}
