import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const ROOT = path.join(__dirname, '../../..');

export const read = (file: string): string => readFileSync(path.join(ROOT, file), 'utf8').replaceAll('\r\n', '\n');

/** From the repository's root, with `/` on every system. */
export const pages = [
  'README.md',
  ...readdirSync(path.join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name.replaceAll(path.sep, '/')}`),
];

/** The fenced blocks of all pages whose language fits the pattern. */
export function blocks(language: string): { page: string; text: string }[] {
  const fence = new RegExp(`^( *)\`\`\`(?:${language})\\n(.*?)^\\1\`\`\``, 'gms');
  return pages.flatMap((page) => [...read(page).matchAll(fence)].map(([, , text = '']) => ({ page, text })));
}

/** The file that a block stands for, if its first line is a comment with only a path. */
export const fileOf = (block: string): string | undefined => /^# (\S+\.\w+)\n/.exec(block)?.[1];

/** A page without its fenced blocks. */
export const proseOf = (page: string): string => read(page).replace(/^( *)```.*?^\1```/gms, '');
