import type { ObjectReport } from '../../../protocol/runs';
import { storeProfile } from '../../profiling/refresh-profile';
import { stagedSubject } from '../../profiling/subject';
import { objectReport, secondsSince } from '../../runtime/reports';
import { removeProfile } from '../../state/profiles';
import { recordObjects } from '../../state/runs';
import { prepareTarget } from '../../state/schema';
import { lockTable } from '../../state/tables';
import { Script } from '../../target/script';
import { forgetIfRemasked } from '../../write/remask';
import { followTableName } from '../../write/table/move-table';
import type { ObjectLoad } from './load-object';

/** A registered object's load, in one transaction. It leaves a profile, a sample and its result, and no other row. */
export function loadStatistics(load: ObjectLoad): Promise<ObjectReport> {
  const { runId, plan, source, target, progress, rejects } = load;
  const started = performance.now();
  const script = new Script(target);
  const work = async (): Promise<ObjectReport> => {
    if (plan.dryRun) await prepareTarget(target, []);
    await lockTable(target, plan.name, () => progress('waiting', 0));
    await load.vet?.();
    await followTableName(script, plan);
    await forgetIfRemasked(target, plan);
    const { subject, rows, warnings } = await stagedSubject({ source, script, plan, rejects, progress });
    if (!plan.dryRun) {
      await removeProfile(target, plan.name);
      await storeProfile(target, plan, subject, rejects.count);
    }
    const report: ObjectReport = {
      ...objectReport(plan.object.name, 'succeeded'),
      loadType: 'statistics',
      read: rows + rejects.count,
      rejected: rejects.count,
      warnings: rejects.count > 0 ? [rejectedWarning(rejects.count), ...warnings] : warnings,
      seconds: secondsSince(started),
    };
    if (plan.dryRun) return { ...report, statements: script.statements };
    await recordObjects(target, runId, [report]);
    return report;
  };
  return target.transaction(work, { rollBack: plan.dryRun });
}

/** It shows no value, because warnings are stored with the run. */
function rejectedWarning(count: number): string {
  const rows = count === 1 ? '1 row was' : `${count} rows were`;
  return `${rows} rejected and left out of the profile. Only a managed object keeps its rejected rows.`;
}
