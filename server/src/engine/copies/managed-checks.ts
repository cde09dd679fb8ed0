import { disabledField } from '../../catalog/checks/disabled-field';
import { Findings } from '../../catalog/checks/findings';
import { missingKey } from '../../catalog/checks/missing-key';
import { missingWatermark } from '../../catalog/checks/missing-watermark';
import type { CatalogObject } from '../../catalog/model/model';
import { Failure } from '../../protocol/failure';
import type { Project } from '../runtime/project';

/** The catalog waives these for an object below `managed`. */
const MANAGED_CHECKS = [missingKey, missingWatermark, disabledField];

/** Why the object's entry would not do for a managed one, if it would not. */
export function managedErrors(project: Project, object: CatalogObject): string | null {
  if (!object.enabled) return null;
  const findings = new Findings(new Map());
  for (const check of MANAGED_CHECKS) check({ ...object, level: 'managed' }, findings);
  const errors = findings.list().filter(({ severity }) => severity === 'error');
  return errors.length > 0 ? `It cannot be loaded as a managed object.\n${project.describe(errors)}` : null;
}

export function refuseUnmanageable(project: Project, object: CatalogObject): void {
  const errors = managedErrors(project, object);
  if (errors) throw new Failure(`${object.name} has to be promoted for this run. ${errors}`);
}
