import type * as vscode from 'vscode';
import type { RunReport } from '../../../server/src/protocol/jobs';
import { notify, type Severity } from '../notify';
import { runSummary } from './report-text';

export function announceRun(output: vscode.OutputChannel, report: RunReport): void {
  const summary = runSummary(report);
  output.appendLine(`${summary}\n`);
  if (report.dryRun) output.show(true);
  notify(severityOf(report), summary, { 'Show Output': () => output.show(true) });
}

function severityOf({ status, objects }: RunReport): Severity {
  if (status === 'failed') return 'error';
  return status === 'succeeded' && objects.every(({ warnings }) => warnings.length === 0) ? 'information' : 'warning';
}
