import { withRemedies, type Remedies } from '../../../server/src/protocol/failure';

/** The remedies in the editor's own terms. A notification also has a button for those that a command applies. */
export const REMEDIES: Remedies = {
  brake: () => 'If this is meant, use "Load with Options..." and allow deletes.',
  'full-load-needed': ({ allowDeletes }) =>
    `Use "Load with Options..." for a full load${allowDeletes ? ' that allows deletes' : ''}.`,
  'load-needed': ({ object }) => `Load ${object} first.`,
  'extract-needed': ({ source }) => `Use "Extract Metadata" on ${source}.`,
  'log-setup-needed': ({ source }) => `Use "Set Up Log..." on ${source}.`,
  'level-change-needed': ({ level }) => `Use "Change Level..." to make it ${level}.`,
  'missing-parameter': () => '"Load with Options..." asks for it.',
  'option-needed': () => undefined,
  unconfirmed: () => undefined,
  'unconfirmed-merge': () => 'A merge that you start asks whether to go ahead.',
  'unconfirmed-overwrite': () => 'A population that you start asks whether to go ahead.',
};

/** The editor's command for each of the command line's, most specific first. A group is what it acts on. */
const COMMAND_TITLES: [RegExp, string][] = [
  [/^load ?(.*?) --purge-disabled/, 'Purge Disabled Fields...'],
  [/^load ?(.*?) --full/, 'Load with Options...'],
  [/^load ?(.*)/, 'Load'],
  [/^extract ?(.*)/, 'Extract Metadata'],
  [/^rejects/, 'Show Rejects'],
  [/^runs/, 'Open Monitor'],
  [/^merge/, 'Merge'],
  [/^verify/, 'Verify'],
  [/^query/, 'Run Query...'],
  [/^schedule/, 'Start Controller'],
  [/^init/, 'New Catalog...'],
  [/^batch run (.*)/, 'Run Batch'],
  [/^batch restart/, 'Restart Batch...'],
];

const FLAG_PHRASES: [string | RegExp, string][] = [
  ['"tidemark watermark" and --set or --reset', '"Set Watermark..." or "Reset Watermark..."'],
  ['"load --full"', 'A full load'],
  ['That needs --yes.', 'A merge asks before it does that.'],
  ['use --raw ("raw: true" in a batch)', 'publish it in a batch, with "raw: true"'],
  ['the same --env', 'the same environment'],
  ["Name the catalog's folder with -C, or", "Open the catalog's folder, or"],
  [/create it with: tidemark query .*/, 'create its tables with "Run Query...".'],
];

/** For a message that has no code, such as one from the history. What the editor cannot do keeps its command. */
export function inEditorTerms(text: string): string {
  const plain = FLAG_PHRASES.reduce((sofar, [flag, words]) => sofar.replace(flag, words), text);
  return plain.replace(/["`]tidemark (.+?)["`](?=[\s,]|\.(?:\s|$)|$)/g, (whole, command: string) => {
    const [pattern, title] = COMMAND_TITLES.find(([it]) => it.test(command)) ?? [];
    const subject = pattern?.exec(command)?.[1];
    if (title === undefined) return whole;
    return `"${title}"${subject ? ` on ${subject}` : ''}${command.includes(' --full') ? ' as a full load' : ''}`;
  });
}

/** A copy of a job's result or event, with each message and its remedy as the editor words them. */
export function forEditor<T>(value: T): T {
  return translated(withRemedies(value, REMEDIES), false) as T;
}

function translated(value: unknown, isMessage: boolean): unknown {
  if (typeof value === 'string') return isMessage ? inEditorTerms(value) : value;
  if (Array.isArray(value)) return value.map((item: unknown) => translated(item, isMessage));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [
      key,
      key === 'rows' ? part : translated(part, ['error', 'message', 'warnings'].includes(key)),
    ]),
  );
}

/** Those that a message may name and a button may start: each asks first, or changes no rows. */
const BUTTONS = {
  'Load with Options...': 'tidemark.loadWithOptions',
  'Extract Metadata': 'tidemark.extractMetadata',
  'Set Up Log...': 'tidemark.setUpLog',
  'Change Level...': 'tidemark.changeLevel',
  'Purge Disabled Fields...': 'tidemark.purgeDisabled',
  'Set Watermark...': 'tidemark.setWatermark',
  'Open Monitor': 'tidemark.openMonitor',
};

/** The commands that a message names as its remedy. */
export function commandsNamedIn(message: string): { label: string; command: string }[] {
  return Object.entries(BUTTONS).flatMap(([label, command]) =>
    message.includes(`"${label}"`) ? { label, command } : [],
  );
}
