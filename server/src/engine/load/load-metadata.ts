import { isDeepStrictEqual } from 'node:util';
import { compareMetadata, describeDrift, nameKey } from '../../catalog/drift';
import { groupBy } from '../../catalog/group-by';
import type { ObjectMetadata, SourceMetadata } from '../../catalog/metadata';
import type { CatalogSource } from '../../catalog/model';
import type { LoadRequest, ObjectReport } from '../../protocol/jobs';
import type { JobContext } from '../context';
import { acceptMetadata } from '../extract';
import type { Project } from '../project';
import { objectReport, type Run } from '../run';
import type { LoadPlan } from './plan';

interface Refresh {
  request: LoadRequest;
  context: JobContext;
  project: Project;
  run: Run;
}

/** The load of addressed objects. Only their entries in the metadata file change, so no other drift is accepted. */
export async function refreshAddressed(job: Refresh, plans: LoadPlan[]): Promise<ObjectReport[]> {
  const reports: ObjectReport[] = [];
  for (const [source, own] of groupBy(plans, (plan) => plan.object.source)) {
    const done = await refreshSource(job, source, own).catch((error: unknown) =>
      own.map(({ object }) => job.run.failure(object.name, error)),
    );
    reports.push(...done);
  }
  return reports.map((report) => ({ ...report, loadType: 'metadata' }));
}

async function refreshSource(job: Refresh, source: CatalogSource, plans: LoadPlan[]): Promise<ObjectReport[]> {
  const saved = job.project.saved.metadata.get(source.name);
  // A source's first load has just written the whole file.
  if (!saved) return plans.map(({ object }) => objectReport(object.name, 'succeeded'));
  const before = new Map(saved.objects.map((object) => [nameKey(object), object]));
  const after = new Map(before);
  for (const { object } of plans) after.set(nameKey(object.metadata), object.metadata);
  const objects = [...after.values()];
  if (!job.request.dryRun && !isDeepStrictEqual(JSON.parse(JSON.stringify(objects)), saved.objects)) {
    await acceptMetadata(job.project, source, { ...saved, objects }, job.context.folder);
  }
  return plans.map(({ object: { name, metadata } }) => ({
    ...objectReport(name, 'succeeded'),
    changes: changesOf(saved, before.get(nameKey(metadata)), metadata),
  }));
}

function changesOf(saved: SourceMetadata, before: ObjectMetadata | undefined, after: ObjectMetadata): string[] {
  return compareMetadata({ ...saved, objects: before ? [before] : [] }, { ...saved, objects: [after] }).map(
    describeDrift,
  );
}
