import type { Code } from '../../../catalog/diagnostics/codes';
import { sourceObjectsIn } from '../../../catalog/diagnostics/diagnostic';
import type { Analysis, CatalogObject } from '../../../catalog/model/model';
import { resolveObject } from '../../../catalog/sources/resolve-object';
import type { ObjectName } from '../../../db/common/metadata';
import { capabilitiesOf } from '../../../db/registry';
import type { AdviceRequests, AdviceResults, Suggestion } from '../../../protocol/advice';
import { Failure } from '../../../protocol/failure';
import { boundQuery, Parameters } from '../../read/parameters';
import { assignDescendants } from '../../read/plan';
import type { SchemaSnapshot } from '../../read/schema-snapshot';
import { withConnections, type Connections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import type { Evidence } from './evidence';
import { keysToMeasure } from './key-advice';
import { measure } from './measure';
import { suggestionFor, withoutAdvice } from './suggestion';
import { survey } from './survey';
import { stampsToMeasure } from './watermark-advice';
import { writeAdvice } from './write-advice';

/** The errors that advice mends. Any other may be an exclusion that no longer holds, so the object is not read. */
const MENDED: Code[] = ['missing-key', 'missing-watermark', 'watermark-type'];

interface Job {
  project: Project;
  connections: Connections;
  analysis: Analysis;
  signal: AbortSignal;
}

/** Proposes each object's strategy, key and watermark from what its source shows now. */
export async function suggest(
  { selectors, write }: AdviceRequests['suggest'],
  context: JobContext,
): Promise<AdviceResults['suggest']> {
  const project = await Project.open(context);
  return withConnections(context, 'in-memory', async (connections) => {
    const { objects, analysis, snapshots, errors } = await survey(project, connections, selectors, () => true);
    const job = { project, connections, analysis, signal: context.signal };
    const suggestions: Suggestion[] = [];
    for (const [name, snapshot] of snapshots) {
      const advise = await adviserOf(job, name, snapshot);
      for (const object of objects.filter(({ source }) => source.name === name)) suggestions.push(await advise(object));
    }
    context.signal.throwIfAborted();
    const changes = write ? suggestions.flatMap((suggestion) => suggestion.changes) : [];
    return { objects: suggestions, errors, written: await writeAdvice(project, analysis, changes) };
  });
}

async function adviserOf(
  { project, connections, analysis, signal }: Job,
  sourceName: string,
  { endpoint, live, metadata: { kind } }: SchemaSnapshot,
): Promise<(object: CatalogObject) => Promise<Suggestion>> {
  const { structureOf, rulesOf } = await connections.inspect(endpoint, async (source) => ({
    structureOf: finder(await source.structures?.()),
    rulesOf: finder(await source.updateRules?.()),
  }));
  const heirs = assignDescendants(analysis.objects.get(sourceName) ?? []);
  const blocking = analysis.diagnostics.filter(({ severity, code }) => severity === 'error' && !MENDED.includes(code));
  const defaults = project.catalog.origins.sources.get(sourceName)?.layers.filter((it) => it.kind === 'defaults') ?? [];

  async function advise(object: CatalogObject): Promise<Suggestion> {
    const { metadata, enabled } = object;
    const { unreadable, hasChunks = false } = live.get(metadata) ?? {};
    if (enabled && unreadable !== undefined) throw new Failure(unreadable);
    const errors = blocking.filter(({ scope }) => enabled && sourceObjectsIn(scope).includes(object.name));
    if (errors.length > 0) throw new Failure(project.describe(errors));

    const descendants = heirs.get(object) ?? [];
    const isListed = object.origins.layers.length > 0;
    const evidence: Evidence = {
      // A field that the source's `defaults` disable or mask is no candidate in an unlisted object either.
      object: isListed ? object : { ...object, fields: resolveObject(object.source, kind, metadata, defaults).fields },
      structure: structureOf(metadata),
      rules: rulesOf(metadata),
      hasHeirs: descendants.length > 0 || hasChunks,
      tracksWrites: capabilitiesOf(endpoint).tracksWrites,
    };
    const questions = { keys: keysToMeasure(evidence), stamps: stampsToMeasure(evidence) };
    if (enabled && questions.keys.length + questions.stamps.length > 0) {
      const query = boundQuery(object, new Parameters(project, undefined, new Date().toISOString()));
      evidence.measures = await connections.sources.use(endpoint, (it) =>
        measure(it, object, descendants, questions, query),
      );
    }
    return suggestionFor(evidence, questions.keys, kind);
  }

  return (object) =>
    advise(object).catch((error: unknown) => {
      if (signal.aborted || !(error instanceof Failure)) throw error;
      return { ...withoutAdvice(object), error: error.message };
    });
}

function finder<T extends ObjectName>(all: T[] = []): (object: ObjectName) => T | undefined {
  const id = ({ schema, name }: ObjectName): string => JSON.stringify([schema, name]);
  const byName = new Map(all.map((item) => [id(item), item]));
  return (object) => byName.get(id(object));
}
