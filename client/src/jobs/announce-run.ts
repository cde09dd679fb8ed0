import type * as vscode from 'vscode';
import type { RunReport } from '../../../server/src/protocol/runs';
import { notify, type Actions, type Severity } from '../common/notify';
import { isClean, runSummary } from '../engine/report-text';

export function announceRun(output: vscode.OutputChannel, report: RunReport, actions: Actions = {}): void {
  const summary = runSummary(report);
  output.appendLine(`${summary}\n`);
  notify(severityOf(report), summary, { ...actions, 'Show Output': () => output.show(true) });
}

function severityOf({ status, objects }: RunReport): Severity {
  if (status === 'failed') return 'error';
  return status === 'succeeded' && objects.every(isClean) ? 'information' : 'warning';
}
