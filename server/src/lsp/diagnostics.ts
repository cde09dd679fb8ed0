import { join } from 'node:path';
import { DiagnosticSeverity, Range, type Diagnostic, type Location } from 'vscode-languageserver';
import type { Place } from '../catalog/tree';
import type { Snapshot } from './catalog-folder';
import { uriOf } from './paths';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  hint: DiagnosticSeverity.Hint,
};
const FILE_START = Range.create(0, 0, 0, 0);

/** The one place where an offset into a catalog file becomes a line and a character. */
export function locationOf(folder: string, { texts }: Snapshot, { file, start, end }: Place): Location {
  const text = texts.get(file);
  if (!text) return { uri: uriOf(join(folder, file)), range: FILE_START };
  return { uri: text.uri, range: { start: text.positionAt(start), end: text.positionAt(end) } };
}

/** Every catalog file is listed, also when it has nothing to report. */
export function diagnosticsByUri(folder: string, snapshot: Snapshot): Map<string, Diagnostic[]> {
  const byUri = new Map<string, Diagnostic[]>([...snapshot.texts.values()].map(({ uri }) => [uri, []]));
  for (const found of snapshot.diagnostics) {
    const { uri, range } = locationOf(folder, snapshot, found);
    const list = byUri.get(uri) ?? [];
    byUri.set(uri, list);
    list.push({
      range,
      severity: SEVERITIES[found.severity],
      source: 'tidemark',
      code: found.code,
      message: found.message,
      relatedInformation: found.related?.map((place) => ({
        location: locationOf(folder, snapshot, place),
        message: place.message,
      })),
    });
  }
  for (const { file, message } of snapshot.problems) {
    const marked = { range: FILE_START, severity: SEVERITIES.error, source: 'tidemark', code: 'invalid-metadata' };
    byUri.set(uriOf(join(folder, file)), [{ ...marked, message }]);
  }
  return byUri;
}
