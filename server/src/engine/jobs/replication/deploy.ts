/** Makes the target's objects match a table's settings and staging's columns. */
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { ReplicatedTable } from '../../../catalog/model/replication';
import { Failure } from '../../../protocol/failure';
import { prepareTarget } from '../../state/schema';
import { inspectTable } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import { setViewsAside, type Changing } from '../../target/views';
import { latestBackup, restoreFromBackup } from './backups';
import { captureFunction, createTriggers, triggerModes } from './capture';
import { DELETED, inspectStaging, labelOf, nameOf, type Definition } from './definition';
import { alterColumns, followColumns, retypedColumns } from './follow-columns';
import {
  changeDeleteType,
  enqueueMarkedRows,
  enqueueNewFlags,
  joinFlags,
  newFlags,
  refuseLossyRebuild,
  settingThatRebuilds,
} from './follow-settings';
import { grantRunners } from './grants';
import { describeLosses } from './losses';
import {
  dropTriggers,
  findObjects,
  findTriggers,
  KINDS,
  placeObjects,
  samePlace,
  saveDefinition,
  type Places,
} from './objects';
import { requireSchemaPrivilege, requireStagingOwner } from './privileges';
import { forgetAcceptedRejects } from './rejects';
import { privateNames, readDeployment, type Deployment } from './state';
import {
  createMergeTable,
  createPartials,
  createQueue,
  createTombstones,
  enqueueAgain,
  enqueueStaging,
  startAfresh,
} from './storage';
import { taskProcedure } from './task';
import { needsUpgrade, upgradeStorage } from './upgrade';
import { currentQuery, streamQuery } from './views';

/** How the target differs from what a table's settings and staging's columns call for. */
export interface DeployPlan {
  table: ReplicatedTable;
  wanted: Definition;
  deployment: Deployment | undefined;
  found: Places;
  capturing: boolean;
  /** It changes merged rows, or queues merged records again, so a merge has to follow. */
  needsMerge: boolean;
  /** It empties the merge table or removes rows, so it may commit only together with that merge. */
  isRebuild: boolean;
  /** What it takes from the merge table, which the user has to confirm. */
  losses: string[];
}

export interface Deployed {
  warnings: string[];
  /** The rows that it removed from the merge table for good. */
  removed: number;
}

/** Only looks, under the table's lock. There is no plan where nothing has to change. */
export async function planDeployment(
  script: Script,
  table: ReplicatedTable,
  runners: string[],
): Promise<DeployPlan | undefined> {
  const { session } = script;
  const deployment = await readDeployment(session, table.name);
  const wanted = await definitionOf(script, table, runners, deployment?.definition);
  const plan = {
    table,
    wanted,
    deployment,
    found: {},
    capturing: false,
    needsMerge: false,
    isRebuild: false,
    losses: [],
  };
  if (!deployment) return plan;
  const { id, active, definition: deployed } = deployment;
  const found = await findObjects(session, id);
  const capturing = await isCapturing(script, deployment, wanted);
  const inPlace = KINDS.every((kind) => samePlace(found[kind], wanted.objects[kind]));
  if (capturing && inPlace && isDeepStrictEqual(deployed, withCode(id, wanted))) return undefined;

  const isRebuild =
    settingThatRebuilds(deployed, wanted) !== undefined ||
    deployed.deleteType !== wanted.deleteType ||
    (active && !found.table);
  const needsMerge = isRebuild || !capturing || newFlags(deployed, wanted).length > 0;
  const rows = found.table ?? (active ? undefined : await latestBackup(session, table.name));
  if (!rows && deployment.cleaned) {
    throw new Failure(
      `Its merge table is gone and has no backup to start from, and ${labelOf(wanted.staging)} no longer holds all its records. ` +
        'Fill staging again, and merge it in a replication with another name.',
    );
  }
  const losses = rows ? await describeLosses(script, rows, deployed, wanted) : [];
  return { ...plan, found, capturing, needsMerge, isRebuild, losses };
}

/** Runs in the transaction that made the plan. */
export async function deploy(script: Script, plan: DeployPlan): Promise<Deployed> {
  const { session } = script;
  const { table, deployment, found, capturing } = plan;
  const schemas = Object.values(table.objects).map(({ schema }) => schema);
  const upgrading = deployment !== undefined && (await needsUpgrade(script, deployment));
  const locked = !capturing || upgrading || !isDeepStrictEqual(deployment?.definition.columns, plan.wanted.columns);
  if (!capturing) await requireStagingOwner(session, table);
  await requireSchemaPrivilege(session, 'USAGE', [table.staging.schema, ...schemas]);
  await requireSchemaPrivilege(session, 'CREATE', schemas);
  await prepareTarget(session, schemas);
  // With no writer under way, each record is either in staging already or will meet the new triggers.
  if (locked) await script.run(`lock table ${nameOf(table.staging)} in share row exclusive mode`);
  const wanted = locked ? await definitionOf(script, table, plan.wanted.runners, deployment?.definition) : plan.wanted;
  if (upgrading) await upgradeStorage(script, deployment);
  await placeObjects(script, found, wanted);
  if (!deployment) return create(script, wanted);
  const recovered = found.table ? [] : await recover(script, deployment, wanted);
  const changed = await change(script, deployment, wanted, found);
  const warnings = [...recovered, ...changed.warnings];
  if (!capturing) {
    await dropTriggers(script, deployment.id);
    await createTriggers(script, deployment.id, wanted);
    if (deployment.active)
      warnings.push('Its triggers were missing, disabled or altered, so all of staging is merged again.');
  }
  if (!capturing || !found.table) await enqueueAgain(script, deployment.id, wanted);
  return { ...changed, warnings };
}

async function definitionOf(
  { session }: Script,
  table: ReplicatedTable,
  runners: string[],
  deployed: Definition | undefined,
): Promise<Definition> {
  const { name, staging, key, timestampField, sequenceField, changeField, flags } = table;
  const { deleteType, showSoftDeletes, unchangedValue, warehouse, objects } = table;
  const { partitioned, columns: live } = await inspectStaging(session, staging);
  const columns = followColumns(deployed?.columns ?? [], live);
  if (deleteType === 'soft' && columns.some((column) => column.name === DELETED)) {
    throw new Failure(
      `${labelOf(staging)} has a column ${DELETED}, which soft deletes need. Rename it, or set "deleteType: hard".`,
    );
  }
  const wanted: Definition = {
    ...{ name, staging, key, timestampField, sequenceField, changeField, flags, mergedFlags: flags },
    ...{ deleteType, showSoftDeletes, unchangedValue, warehouse, objects, runners, partitioned, columns },
  };
  if (deployed && !settingThatRebuilds(deployed, wanted)) wanted.mergedFlags = joinFlags(deployed.mergedFlags, flags);
  // As it will be read back, without the settings that are undefined.
  return JSON.parse(JSON.stringify(wanted)) as Definition;
}

async function isCapturing({ session }: Script, { id, definition }: Deployment, wanted: Definition): Promise<boolean> {
  const triggers = await findTriggers(session, id);
  const own = triggers.filter((trigger) => samePlace(trigger, wanted.staging));
  if (own.length === 0 && !samePlace(definition.staging, wanted.staging)) {
    throw new Failure(
      `It was deployed on ${labelOf(definition.staging)}, and its merged rows are that table's. Set "schema" back, or ` +
        `give the replication of ${labelOf(wanted.staging)} another name. Nothing was changed.`,
    );
  }
  const firing = Object.fromEntries(own.map(({ trigger, modes }) => [trigger, modes]));
  return isDeepStrictEqual(firing, triggerModes(id, wanted));
}

async function create(script: Script, wanted: Definition): Promise<Deployed> {
  const row = await script.ask(`insert into _tidemark.replicas (name, definition) values ($1, '{}') returning id`, [
    wanted.name,
  ]);
  const id = Number(row?.id);
  await script.run(`create sequence ${privateNames(id).arrivals}`);
  await createQueue(script, id, wanted);
  await createPartials(script, id, wanted);
  await createTombstones(script, id, wanted);
  await createMergeTable(script, id, wanted);
  await define(script, id, wanted, []);
  await createTriggers(script, id, wanted);
  await enqueueStaging(script, id, wanted);
  return { warnings: [], removed: 0 };
}

/** Brings back the merge table as it was deployed, after a deactivation or after somebody dropped it. */
async function recover(script: Script, deployment: Deployment, wanted: Definition): Promise<string[]> {
  const { id, active } = deployment;
  const former = { ...deployment.definition, objects: wanted.objects };
  if (!active) await createQueue(script, id, former);
  await createMergeTable(script, id, former);
  const backup = active ? undefined : await restoreFromBackup(script, { ...deployment, definition: former });
  if (backup !== undefined) return [`It was reactivated from the backup ${labelOf(backup)}.`];
  return active ? ['Its merge table was missing, and is built again from staging.'] : [];
}

async function change(script: Script, deployment: Deployment, wanted: Definition, found: Places): Promise<Deployed> {
  const { id, definition: deployed } = deployment;
  const rebuilding = settingThatRebuilds(deployed, wanted);
  const retyped = retypedColumns(deployed, wanted);
  const hardened = deployed.deleteType === 'soft' && wanted.deleteType === 'hard';
  // A view is replaced in place where PostgreSQL allows that, so that what users built on it stays.
  const outdated = { view: retyped.length > 0 || hardened || rebuilding !== undefined, stream: retyped.length > 0 };
  const views = { ...found };
  const changing: Changing[] = retyped.map(({ name }) => ({ relation: nameOf(wanted.objects.table), column: name }));
  for (const kind of ['view', 'stream'] as const) {
    if (!found[kind] || !outdated[kind]) continue;
    changing.push({ relation: nameOf(wanted.objects[kind]) });
    views[kind] = undefined;
  }
  const restoreViews = await setViewsAside(
    script,
    changing,
    `The structure of ${labelOf(wanted.objects.view)} has to change.`,
  );
  if (!isDeepStrictEqual(deployed.columns, wanted.columns)) await alterColumns(script, id, deployed, wanted, views);
  if (rebuilding) {
    await refuseLossyRebuild(script, deployment, wanted, rebuilding);
    await startAfresh(script, id, wanted);
    await enqueueAgain(script, id, wanted);
  } else await enqueueNewFlags(script, id, deployed, wanted);
  const removed = deployed.deleteType === wanted.deleteType ? 0 : await changeDeleteType(script, id, wanted);
  // The partial records of another marker would read as whole ones.
  if (deployed.unchangedValue !== wanted.unchangedValue) await script.run(`delete from ${privateNames(id).partials}`);
  await enqueueMarkedRows(script, id, wanted);
  await forgetAcceptedRejects(script, wanted);
  await define(script, id, wanted, deployed.runners);
  await restoreViews();
  const dropped = wanted.columns.filter(({ number }, at) => number === null && deployed.columns[at]?.number !== null);
  const warnings = [
    ...dropped.map(
      ({ name }) => `The column "${name}" is gone from staging. Merged rows keep it; newer ones have NULL.`,
    ),
    ...(rebuilding ? [`"${rebuilding}" has changed, so all of staging is merged again.`] : []),
  ];
  return { warnings, removed };
}

/** Creates or replaces everything that holds no rows. */
async function define(script: Script, id: number, wanted: Definition, formerRunners: string[]): Promise<void> {
  const { table, view, stream } = wanted.objects;
  const own = new Set([...wanted.columns.map(({ name }) => name), ...(wanted.deleteType === 'soft' ? [DELETED] : [])]);
  const merged = await inspectTable(script.session, { schema: table.schema, table: table.name });
  const shown = (merged?.columns ?? []).map(({ name }) => name).filter((name) => own.has(name));
  await script.run(captureFunction(id, wanted));
  // Whoever adds a partition needs the right to run its triggers.
  if (!wanted.partitioned) await script.run(`revoke all on function ${privateNames(id).capture}() from public`);
  await script.run(`create or replace view ${nameOf(stream)} as ${streamQuery(id, wanted)}`);
  await script.run(`create or replace view ${nameOf(view)} as ${currentQuery(id, wanted, shown)}`);
  await script.run(taskProcedure(id, wanted));
  await grantRunners(script, id, wanted, formerRunners);
  await saveDefinition(script.session, id, withCode(id, wanted));
}

function withCode(id: number, definition: Definition): Definition {
  const shown = definition.columns.map(({ name }) => name);
  const texts = [captureFunction, streamQuery, taskProcedure].map((write) => write(id, definition));
  texts.push(currentQuery(id, definition, shown));
  return { ...definition, code: createHash('sha256').update(JSON.stringify(texts)).digest('hex') };
}
