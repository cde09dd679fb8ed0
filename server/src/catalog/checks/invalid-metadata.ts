import { diagnostic, type Diagnostic } from '../diagnostic';

/** A metadata file that could not be read is marked at its start. */
export function invalidMetadata({
  source,
  file,
  message,
}: {
  source: string;
  file: string;
  message: string;
}): Diagnostic {
  return diagnostic('invalid-metadata', { file, start: 0, end: 0 }, message, { source });
}
