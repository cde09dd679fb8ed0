import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { Application } from './application';
import { entryFor, type Entry } from './entry';
import type { History, Round, Settings } from './history';
import { checkTarget, refusalsOf } from './oracle';
import type { Load, Situation } from './promise';
import type { Source, Traits } from './sources/source';
import type { Outcome, Stage, Target } from './stage';
import { FIXED_FIELDS, type Table, type Values } from './table';

const HALF_AN_HOUR = 1_800_000;

export interface Tally {
  succeeded: number;
  refused: number;
  /** Of those that succeeded, the ones that read only what the log named. */
  logged: number;
}

/** Loads the table once, and again after each round and after the last commit. Throws at the first broken promise. */
export async function play(stage: Stage, history: History, tally: Tally): Promise<void> {
  const driver = await stage.driver(history.source);
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-model-'));
  const table: Table = {
    name: stage.newTableName(),
    primaryKey: history.primaryKey && driver.hasPrimaryKeys,
    fields: structuredClone([...FIXED_FIELDS, { name: 'n', type: 'integer' }, { name: 's', type: 'varchar(8)' }]),
    rows: [],
  };
  const source = await driver.open(table, folder);
  const application = new Application(table, source, driver);
  const player = new Player(stage, folder, source, driver, application, tally, history.settings);
  try {
    await application.start(history.rows);
    if (history.settings.loadStrategy === 'log') await player.setUpLog(history.source);
    for (const round of [{ steps: [], flag: 'none' } satisfies Round, ...history.rounds]) await player.play(round);
    await application.endAll();
    if (player.isBehind) await player.play({ steps: [], flag: 'none' });
  } finally {
    await application.endAll();
    await source.close();
    await stage.drop(table.name);
    rmSync(folder, { recursive: true, force: true });
  }
}

class Player {
  private readonly earlier: Load[] = [];
  private target: Target = { columns: [], rows: [], saved: null };
  private disabled: string | undefined;
  private attempts = 0;
  private hasBeenOwner = false;
  /** Whether the last load failed, or met an open transaction. */
  isBehind = false;

  constructor(
    private readonly stage: Stage,
    private readonly folder: string,
    private readonly source: Source,
    private readonly traits: Traits,
    private readonly application: Application,
    private readonly tally: Tally,
    private settings: Settings,
  ) {
    this.change({});
  }

  async setUpLog(kind: History['source']): Promise<void> {
    this.writeFiles(entryFor({ ...this.settings, key: 'default' }, this.application.table, this.disabled));
    await this.stage.setUpLog(kind, this.folder);
  }

  async play({ steps, flag }: Round): Promise<void> {
    for (const step of steps) {
      if (step.do === 'set') this.change(step.settings);
      else await this.application.perform(step);
    }
    const situation = this.situation(flag);
    this.writeFiles(situation.load.entry);
    const outcome = await this.stage.load(this.folder, flag);
    if ('report' in outcome && outcome.report.method === 'log') this.tally.logged++;
    const target = await this.stage.read(this.application.table.name);
    this.attempts++;
    try {
      this.judge(situation, outcome, target);
    } catch (cause) {
      const said = 'error' in outcome ? [outcome.error] : outcome.report.warnings;
      const lines = [`Load ${this.attempts}: ${(cause as Error).message}`, ...said.map((text) => `It said: ${text}`)];
      throw new Error(lines.join('\n'), { cause });
    }
    this.target = target;
    this.isBehind = 'error' in outcome || this.application.hasOpen;
    if ('report' in outcome) this.recordSuccess(situation.load);
    else this.mendCatalog();
    await this.application.afterLoad();
  }

  private change(settings: Partial<Settings>): void {
    this.settings = { ...this.settings, ...settings };
    this.disabled = this.settings.disable ? (this.disabled ?? this.application.looseFields[0]?.name) : undefined;
    this.hasBeenOwner ||= this.settings.login === 'owner';
    this.application.slowAge = this.traits.isServer && !this.hasBeenOwner ? HALF_AN_HOUR : 0;
  }

  /** As a user does after a load that failed for it, takes out the line about a field that is gone. */
  private mendCatalog(): void {
    this.tally.refused++;
    if (!this.application.looseFields.some(({ name }) => name === this.disabled)) this.change({ disable: false });
  }

  private situation(flag: Round['flag']): Situation {
    const { table, hasPrepared, replaced, altered } = this.application;
    const loaded = table.fields.filter(({ name }) => name !== this.disabled);
    const load: Load = {
      entry: entryFor(this.settings, table, this.disabled),
      flag,
      fields: loaded.map(({ name }) => name),
      types: this.traits.isServer ? loaded.map(({ type }) => type) : [],
      isReader: this.settings.login === 'reader',
      seesTransactions: this.traits.isServer && this.settings.login === 'owner' && !hasPrepared,
    };
    return {
      load,
      earlier: this.earlier,
      traits: this.traits,
      fields: table.fields.map(({ name }) => name),
      rows: table.rows,
      replaced,
      altered,
      stored: this.target.rows.map((row) => this.withRenames(row)),
      saved: this.target.saved,
    };
  }

  private withRenames(row: Values): Values {
    const fields = this.traits.followsRenames ? this.application.table.fields : [];
    const nameNow = (name: string): string => fields.find(({ loadedAs }) => loadedAs === name)?.name ?? name;
    return Object.fromEntries(Object.entries(row).map(([name, value]) => [nameNow(name), value]));
  }

  private writeFiles(entry: Entry): void {
    const catalog = {
      connections: { shop: this.source.url(this.settings.login), lake: this.stage.target.url },
      target: 'lake',
      sources: { shop: { objects: { [this.application.table.name]: entry.yaml } } },
    };
    writeFileSync(join(this.folder, 'main.catalog.yaml'), stringify(catalog));
    this.source.flush?.();
  }

  private judge(situation: Situation, outcome: Outcome, target: Target): void {
    const refusals = refusalsOf(situation);
    if ('error' in outcome) {
      const allowed = refusals.some(({ message }) => message.test(outcome.error));
      assert.ok(allowed, 'It failed, for no cause that the docs give.');
      assert.deepEqual(target, this.target, 'It failed, but changed the table or its watermark.');
      return;
    }
    const due = refusals.find(({ certain }) => certain);
    assert.ok(!due, `It succeeded, but had to fail with ${due?.message}.`);
    const columns = [...situation.load.fields, ...Object.keys(situation.stored[0] ?? {})];
    const lost = columns.filter((name) => !name.startsWith('_') && !target.columns.includes(name));
    assert.ok(lost.length === 0, `The target lacks the columns ${lost.join(', ')}.`);
    checkTarget(situation, target.rows);
    // A flagged row that returns is counted as updated.
    if (target.columns.includes('_deleted_at')) return;
    const { inserted, deleted } = outcome.report;
    const growth = target.rows.length - this.target.rows.length;
    assert.equal(
      inserted - deleted,
      growth,
      `It reported +${inserted} and -${deleted}, but the table grew by ${growth}.`,
    );
  }

  private recordSuccess(load: Load): void {
    this.tally.succeeded++;
    this.earlier.push(load);
    this.application.loads++;
    this.application.replaced = false;
    this.application.altered = false;
    for (const field of this.application.table.fields) field.loadedAs = field.name;
  }
}
