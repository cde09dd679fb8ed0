/** Words a status report for the Overview and its status-bar item, and picks the remedies. */
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { FailureDetail } from '../../../server/src/protocol/failure';
import type { State, StatusLine, StatusReport } from '../../../server/src/protocol/operations';
import { lineKey, type LineDetails } from '../../../server/src/protocol/overview';
import type { Overview, OverviewAction, OverviewCard, OverviewRow } from '../../../server/src/protocol/overview-page';
import type { SubjectArgument } from '../common/subject';
import { counted } from '../common/wording';

const WORST_FIRST: State[] = ['failed', 'stale', 'never', 'ok'];

const LABELS = {
  load: 'Load',
  loadWithOptions: 'Load with Options...',
  extractMetadata: 'Extract Metadata',
  checkForDrift: 'Check for Drift',
  setUpLog: 'Set Up Log...',
  changeLevel: 'Change Level...',
  merge: 'Merge',
  verify: 'Verify',
  runBatch: 'Run Batch...',
  prune: 'Prune Leftovers...',
  showRejects: 'Show Rejects',
  showLineage: 'Show Lineage',
  openMonitor: 'Open Monitor',
  revealInFile: 'Open YAML',
};

type Command = keyof typeof LABELS;
type Part = Omit<SubjectArgument, 'folder'>;
type Catalog = Pick<CatalogSummary, 'sources' | 'replications'>;
type Offer = (command: Command, part?: Part) => OverviewAction;

const REMEDIES: Partial<Record<FailureDetail['code'], Command>> = {
  brake: 'loadWithOptions',
  'full-load-needed': 'loadWithOptions',
  'missing-parameter': 'loadWithOptions',
  'extract-needed': 'extractMetadata',
  'log-setup-needed': 'setUpLog',
  'level-change-needed': 'changeLevel',
};

export interface OverviewModel {
  overview: Overview;
  /** What each button does, by its id. A page can start nothing else. */
  actions: Map<string, { command: Command; part: Part }>;
}

export function overviewModel(report: StatusReport, catalog: Catalog, readAt: Date): OverviewModel {
  const actions: OverviewModel['actions'] = new Map();
  const offer: Offer = (command, part = {}) => {
    const id = [command, ...Object.entries(part).flat()].join(' ');
    actions.set(id, { command, part });
    return { id, label: LABELS[command] };
  };
  const rank = ({ state, hasWarning }: OverviewRow): number => WORST_FIRST.indexOf(state) * 2 - Number(hasWarning);
  const rows = report.objects
    .map((line) => rowOf(line, report.details?.lines[lineKey(line)] ?? { recent: [] }, partOf(line, catalog), offer))
    .sort((a, b) => rank(a) - rank(b));
  const counts = { failed: 0, stale: 0, never: 0, ok: 0 };
  for (const { state } of rows) counts[state] += 1;
  const overview = {
    origin: `Environment ${report.environment}, target ${report.target}`,
    readAt: readAt.toISOString(),
    verdict: verdictOf(counts, rows.filter(({ state, hasWarning }) => state === 'ok' && hasWarning).length),
    counts,
    cards: cardsOf(report, offer),
    rows,
  };
  return { overview, actions };
}

function verdictOf({ failed, stale, never, ok }: Overview['counts'], warned: number): Overview['verdict'] {
  const amiss = Object.entries({ failed, stale, 'never run': never, 'with warnings': warned })
    .flatMap(([word, count]) => (count > 0 ? `${count.toLocaleString('en')} ${word}` : []))
    .join(', ');
  if (failed > 0) return { tone: 'error', text: amiss };
  if (stale + warned > 0) return { tone: 'warning', text: amiss };
  if (ok === 0) return { tone: 'none', text: 'Nothing has run yet' };
  return never > 0 ? { tone: 'none', text: amiss } : { tone: 'ok', text: `All ${ok.toLocaleString('en')} ok` };
}

function partOf({ kind, name }: StatusLine, { sources, replications }: Catalog): Part {
  if (kind === 'batch') return { batch: name };
  if (kind === 'replication') {
    const owner = replications.find(({ selector }) => name.startsWith(`${selector}.`));
    return { replication: owner?.name, table: owner?.tables.find(({ selector }) => selector === name)?.name };
  }
  if (sources.some((source) => source.name === name)) return { source: name };
  return { source: sources.find(({ selector }) => name.startsWith(`${selector}.`))?.name, object: name };
}

function checkText({ check, rows }: NonNullable<LineDetails['checks']>[number]): string {
  return `${check} (${check.startsWith('minRows') ? 'has ' : ''}${counted(rows, 'row')})`;
}

function rowOf(line: StatusLine, details: LineDetails, part: Part, offer: Offer): OverviewRow {
  const { name, kind, state, lastSuccess, rows, error, log } = line;
  const { recent, failure, checks = [], rejected, differing, drift = [], isRunning = false } = details;
  const warnings = [
    ...checks.filter(({ severity }) => severity === 'warning').map((it) => `Fails the check ${checkText(it)}.`),
    ...(rejected ? [`Its last run rejected ${counted(rejected, 'row')}.`] : []),
    ...(differing ? [`A verification since its last load found ${counted(differing, 'row')} to differ.`] : []),
  ];
  const own: Record<StatusLine['kind'], Command[]> = {
    object: ['load', 'verify'],
    replication: ['merge'],
    batch: ['runBatch', 'openMonitor'],
    log: state === 'ok' ? ['load'] : ['load', 'setUpLog'],
  };
  const remedy = failure && kind === 'object' ? REMEDIES[failure.code] : undefined;
  const commands = own[kind].concat('showLineage', 'revealInFile');
  if (rejected && kind === 'object') commands.unshift('showRejects');
  if (remedy) commands.unshift(remedy);
  return {
    ...{ key: lineKey(line), name, kind, state, lastSuccess, rows, recent, isRunning },
    hasWarning: warnings.length > 0,
    notes: [...(error === null ? [] : [error]), ...warnings, ...(log ? [`Log: ${log.summary}.`] : []), ...drift],
    actions: commands.map((command) => offer(command, part)),
  };
}

function cardsOf({ objects, leftovers, details }: StatusReport, offer: Offer): OverviewCard[] {
  const { lines = {}, drifted = [], upcoming = [] } = details ?? {};
  const checks = objects.flatMap((line) => (lines[lineKey(line)]?.checks ?? []).map((check) => ({ line, check })));
  const followed = objects.filter((line) => line.state !== 'failed' && lines[lineKey(line)]?.drift);
  const logs = objects.filter(({ log }) => log);
  const cards: OverviewCard[] = [
    {
      title: 'Failed checks',
      tone: checks.some(({ check }) => check.severity === 'error') ? 'error' : checks[0] ? 'warning' : 'none',
      items: checks.map(({ line, check }) => ({ text: `${line.name}: ${checkText(check)}`, row: lineKey(line) })),
      empty: 'None in the latest loads.',
    },
    {
      title: 'Drift',
      tone: drifted.length > 0 ? 'warning' : 'none',
      items: [
        ...drifted.map((source) => ({ text: `${source} has changes that wait to be accepted` })),
        ...followed.map((line) => ({ text: `${line.name} followed a change`, row: lineKey(line) })),
      ],
      empty: 'The latest loads met none.',
      action: drifted.length > 0 ? offer('extractMetadata', { source: drifted[0] }) : offer('checkForDrift'),
    },
    {
      title: 'Next runs',
      tone: 'none',
      items: upcoming.map(({ batch, at }) => ({ text: batch, at, row: lineKey({ kind: 'batch', name: batch }) })),
      empty: 'No batch is scheduled.',
    },
    {
      title: 'Logs',
      tone: logs.some(({ state }) => state !== 'ok') ? 'warning' : 'none',
      items: logs.map((line) => ({ text: `${line.name}: ${line.log?.summary}`, row: lineKey(line) })),
      empty: '',
    },
    {
      title: 'Leftovers',
      tone: 'none',
      items: leftovers.map((text) => ({ text })),
      empty: '',
      action: offer('prune'),
    },
  ];
  return cards.filter(({ items, empty }) => items.length > 0 || empty !== '');
}
