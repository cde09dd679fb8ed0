import type { Remedies } from '../../protocol/failure';

/** The remedies as commands and flags. */
export const REMEDIES: Remedies = {
  brake: () => 'If this is meant, load with --allow-deletes.',
  'full-load-needed': ({ object, allowDeletes }) =>
    `Run "tidemark load ${object} --full${allowDeletes ? ' --allow-deletes' : ''}".`,
  'load-needed': ({ object }) => `Run "tidemark load ${object}" first.`,
  'extract-needed': ({ source }) => `Run "tidemark extract ${source}".`,
  'log-setup-needed': ({ source }) => `Run "tidemark log setup ${source}".`,
  'level-change-needed': ({ object, level }) => `Run "tidemark level ${object} ${level} --yes".`,
  'missing-parameter': ({ name }) => `Pass --param ${name}=VALUE.`,
  'option-needed': () => undefined,
  unconfirmed: () => 'To go ahead, add --yes.',
  'unconfirmed-merge': () => 'Confirm with "tidemark merge --yes".',
  'unconfirmed-overwrite': () => 'Run it once with --yes to allow that.',
};
