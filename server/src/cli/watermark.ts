import { type Command, Option } from 'commander';
import type { WatermarkReport } from '../protocol/jobs';
import { stdout } from './display/output';
import { printFacts } from './display/table';
import { perform } from './perform';

export function addWatermark(program: Command): void {
  program
    .command('watermark')
    .description("show or change where an object's next incremental load starts")
    .argument('<object>', 'shop.orders or shop.public.orders')
    .addOption(new Option('--set <value>', 'start the next load at this value').conflicts('reset'))
    .option('--reset', 'make the next load read everything')
    .option('--yes', 'confirm a later value, which passes over rows')
    .action((object: string, options: { set?: string; reset?: boolean; yes?: boolean }, command: Command) =>
      perform(command, { kind: 'watermark', request: { object, ...options }, show }),
    );
}

function show(report: WatermarkReport): void {
  printFacts(stdout, {
    Object: report.name,
    Field: report.field,
    Watermark: report.watermark ?? 'none: the next load reads everything',
    'Newest loaded': report.newest ?? 'not recorded',
    ...(report.passedOver !== undefined && { 'Rows passed over': String(report.passedOver) }),
    Environment: report.environment,
    Target: report.target,
  });
}
