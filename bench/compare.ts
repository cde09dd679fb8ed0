import type { Contender, Measurement, Scenario, Setting } from './scenario';

/** Runs a scenario's contenders in turns and prints the figures. Answers with whether its goals were met. */
export async function compare(scenario: Scenario, setting: Setting, runs: number): Promise<boolean> {
  console.log(`\n${scenario.name}: ${scenario.description}`);
  const { tidemark, peer, floor, rival, larger } = await scenario.prepare(setting);
  const contenders = [peer, tidemark, floor, rival, larger].filter((contender) => contender !== undefined);
  const turns: { contender: Contender; measurement: Measurement }[] = [];
  for (let run = 0; run < runs; run++) {
    for (const contender of contenders) turns.push({ contender, measurement: await contender.run() });
  }
  const of = (one: Contender): Measurement[] =>
    turns.filter(({ contender }) => contender === one).map(({ measurement }) => measurement);
  for (const contender of contenders) {
    contender.close?.();
    printTimes(contender.name, of(contender));
  }
  const { goals } = scenario;
  const ours = of(tidemark);
  const ratio = (measurements: Measurement[]): number => medianSeconds(measurements) / medianSeconds(of(peer));
  const parts = Object.keys(ours[0]?.parts ?? {});
  const verdicts = parts.length === 0 ? [judge('ratio', ratio(ours), goals.ratio, 'x')] : [];
  for (const part of parts) {
    verdicts.push(judge(part, ratio(ours.map((turn) => ({ seconds: turn.parts?.[part] ?? NaN }))), goals.ratio, 'x'));
  }
  for (const other of [floor, rival]) if (other) judge(other.name, ratio(of(other)), undefined, 'x');
  if (goals.megabytes !== undefined) {
    const peak = Math.max(...ours.map(({ megabytes }) => megabytes ?? NaN));
    verdicts.push(judge('peak memory', peak, goals.megabytes, 'MB'));
  }
  if (larger) verdicts.push(judge('growth', medianSeconds(of(larger)) / medianSeconds(ours), larger.growth, 'x'));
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
