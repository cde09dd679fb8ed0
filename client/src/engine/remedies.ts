import type { Remedies } from '../../../server/src/protocol/failure';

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
