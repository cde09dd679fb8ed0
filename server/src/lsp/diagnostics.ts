import { join } from 'node:path';
import { DiagnosticSeverity, Range, type Diagnostic, type Location } from 'vscode-languageserver';
import { invalidMetadata } from '../catalog/checks/invalid-metadata';
import type { Diagnostic as Found, Place } from '../catalog/diagnostics/diagnostic';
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
  for (const found of [...snapshot.diagnostics, ...snapshot.problems.map(invalidMetadata)]) {
    const uri = snapshot.texts.get(found.file)?.uri ?? uriOf(join(folder, found.file));
    const list = byUri.get(uri) ?? [];
    byUri.set(uri, list);
    list.push(protocolDiagnostic(folder, snapshot, found));
  }
  return byUri;
}

export function protocolDiagnostic(folder: string, snapshot: Snapshot, found: Found): Diagnostic {
  return {
    range: locationOf(folder, snapshot, found).range,
    severity: SEVERITIES[found.severity],
    source: 'tidemark',
    code: found.code,
    message: found.message,
    relatedInformation: found.related?.map((place) => ({
      location: locationOf(folder, snapshot, place),
      message: place.message,
    })),
  };
}
