import { isDeepStrictEqual } from 'node:util';
import { compareMetadata, describeDrift, nameKey } from '../../../catalog/metadata/drift';
import type { SourceMetadata } from '../../../catalog/metadata/metadata';
import type { CatalogSource } from '../../../catalog/model/model';
import { groupBy } from '../../../common/group-by';
import type { ObjectMetadata } from '../../../db/common/metadata';
import type { ObjectReport } from '../../../protocol/runs';
import type { LoadPlan } from '../../read/plan';
import { acceptMetadata } from '../../read/saved-metadata';
import { objectReport } from '../../runtime/reports';
import type { Run } from '../../runtime/run';

/** The load of addressed objects. Only their entries in the metadata file change, so no other drift is accepted. */
export async function refreshAddressed(run: Run, plans: LoadPlan[]): Promise<ObjectReport[]> {
  const reports: ObjectReport[] = [];
  for (const [source, own] of groupBy(plans, (plan) => plan.object.source)) {
    const done = await refreshSource(run, source, own).catch((error: unknown) =>
      own.map(({ object }) => run.failure(object.name, error)),
    );
    reports.push(...done);
  }
  return reports.map((report) => ({ ...report, loadType: 'metadata' }));
}

async function refreshSource(run: Run, source: CatalogSource, plans: LoadPlan[]): Promise<ObjectReport[]> {
  const saved = run.project.saved.metadata.get(source.name);
  // A source's first load has just written the whole file.
  if (!saved) return plans.map(({ object }) => objectReport(object.name, 'succeeded'));
  const before = new Map(saved.objects.map((object) => [nameKey(object), object]));
  const after = new Map(before);
  for (const { object } of plans) after.set(nameKey(object.metadata), object.metadata);
  const objects = [...after.values()];
  if (!run.report.dryRun && !isDeepStrictEqual(JSON.parse(JSON.stringify(objects)), saved.objects)) {
    await acceptMetadata(run.project, source, { ...saved, objects }, run.context.folder);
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
