import { diagnostic, type Diagnostic } from '../diagnostics/diagnostic';
import { STAGING_PREFIX } from '../model/replication';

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
  const scope = source.startsWith(STAGING_PREFIX) ? { replication: source.slice(STAGING_PREFIX.length) } : { source };
  return diagnostic('invalid-metadata', { file, start: 0, end: 0 }, message, scope);
}
