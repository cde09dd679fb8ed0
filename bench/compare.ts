import type { Measurement, Scenario, Setting } from './scenario';

/** Runs a scenario's contenders in turns and prints the figures. Answers with whether its goals were met. */
export async function compare(scenario: Scenario, setting: Setting, runs: number): Promise<boolean> {
  console.log(`\n${scenario.name}: ${scenario.description}`);
  const { tidemark, peer, larger } = await scenario.prepare(setting);
  const grown: Measurement[] = [];
  const ours: Measurement[] = [];
  const theirs: Measurement[] = [];
  for (let run = 0; run < runs; run++) {
    theirs.push(await peer.run());
    ours.push(await tidemark.run());
    if (larger) grown.push(await larger.run());
  }
  for (const contender of [tidemark, peer, larger]) contender?.close?.();
  printTimes(peer.name, theirs);
  printTimes(tidemark.name, ours);
  const { goals } = scenario;
  const verdicts = [judge('ratio', medianSeconds(ours) / medianSeconds(theirs), goals.ratio, 'x')];
  if (goals.megabytes !== undefined) {
    const peak = Math.max(...ours.map(({ megabytes }) => megabytes ?? NaN));
    verdicts.push(judge('peak memory', peak, goals.megabytes, 'MB'));
  }
  if (larger) {
    printTimes(larger.name, grown);
    verdicts.push(judge('growth', medianSeconds(grown) / medianSeconds(ours), larger.growth, 'x'));
  }
  return verdicts.every((met) => met);
}

function medianSeconds(measurements: Measurement[]): number {
  const sorted = measurements.map(({ seconds }) => seconds).sort((a, b) => a - b);
  const middle = sorted.slice(Math.floor((sorted.length - 1) / 2), Math.floor(sorted.length / 2) + 1);
  return middle.reduce((sum, seconds) => sum + seconds, 0) / middle.length;
}

function printTimes(name: string, measurements: Measurement[]): void {
  const each = measurements.map(({ seconds }) => seconds.toFixed(3)).join(' ');
  console.log(`  ${name.padEnd(14)}${medianSeconds(measurements).toFixed(3)} s, the median of ${each}`);
}

function judge(name: string, value: number, goal: number | undefined, unit: 'x' | 'MB'): boolean {
  const met = goal === undefined || value <= goal;
  const figure = `${value.toFixed(unit === 'x' ? 2 : 0)} ${unit}`;
  const verdict = goal === undefined ? '' : `, goal ${goal} ${unit}: ${met ? 'met' : 'MISSED'}`;
  console.log(`  ${name.padEnd(14)}${figure}${verdict}`);
  return met;
}
