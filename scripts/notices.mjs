// The third-party notices of a build, from the licence files of the packages that went into it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPILED_IN } from './notices-compiled-in.mjs';

const LICENCE_FILE = /^(licen[cs]e|copying|notice|third-?party-?notices)/i;
const RULE = '='.repeat(100);

/** Undefined for a file of our own. */
export function packageFolderOf(file) {
  return /^(?:.*[\\/])?node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];
}

export function noticesFor(folders) {
  const sections = new Map(folders.flatMap(sectionsOf).map(({ title, text }) => [title, text]));
  const titles = [...sections.keys()].sort((a, b) => a.localeCompare(b, 'en'));
  const introduction = 'Tidemark contains the following software and artwork of others, each under its own licence.';
  const texts = titles.map((title) => `${RULE}\n${title}\n${RULE}\n\n${sections.get(title).trim()}`);
  return `${[introduction, titles.join('\n'), ...texts].join('\n\n')}\n`.replaceAll('\r\n', '\n');
}

function sectionsOf(folder) {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const { name, version, license = 'see its text' } = manifest;
  const parts = (COMPILED_IN[name] ?? []).map((part) => ({
    title: `${part.name}, in ${name} (${part.licence})`,
    text: part.text?.(folder) ?? standardText(part),
  }));
  return [{ title: `${name} ${version} (${license})`, text: licenceOf(folder, manifest) }, ...parts];
}

/** A package with no licence file has the text in its README, or only names its licence and author. */
function licenceOf(folder, { name, license, author }) {
  const files = readdirSync(folder).sort();
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const texts = files.filter((file) => LICENCE_FILE.test(file)).map(read);
  if (texts.length > 0) return texts.join('\n\n');
  const [readme = ''] = files.filter((file) => /^readme/i.test(file)).map(read);
  const [, quoted] = /^#+ *licen[cs]e\s+(.*copyright.*warrant.*)/ims.exec(readme) ?? [];
  if (quoted) return quoted;
  if (['MIT', 'ISC'].includes(license) && author)
    return standardText({ licence: license, holders: [author.name ?? author] });
  throw new Error(`${name} is bundled, but comes with no licence text. Use another package, or leave it external.`);
}

function standardText({ licence, holders }) {
  const text = readFileSync(join(import.meta.dirname, 'licences', `${licence}.txt`), 'utf8');
  return `${holders.map((holder) => `Copyright (c) ${holder}`).join('\n')}\n\n${text}`;
}
