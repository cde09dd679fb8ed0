/** The environment variable that chooses the temporary folder. On Windows, Node does not read TMPDIR. */
export const TEMPORARY_VARIABLE = process.platform === 'win32' ? 'TEMP' : 'TMPDIR';
