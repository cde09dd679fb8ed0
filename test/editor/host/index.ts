import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Mocha from 'mocha';
import { workspaceFolder } from './workspace';

/** VS Code calls this. The launcher leaves its options beside the workspace, and looks there for the counts. */
export async function run(): Promise<void> {
  const beside = (name: string) => join(workspaceFolder(), '..', name);
  const mocha = new Mocha({ timeout: 180_000, ...JSON.parse(readFileSync(beside('options.json'), 'utf8')) });
  for (const file of readdirSync(__dirname).sort()) {
    if (file.endsWith('.test.js')) mocha.addFile(join(__dirname, file));
  }
  const stats = await new Promise<Mocha.Stats | undefined>((resolve) => {
    const runner = mocha.run(() => resolve(runner.stats));
  });
  writeFileSync(beside('counts.json'), JSON.stringify({ passed: stats?.passes, failed: stats?.failures }));
}
