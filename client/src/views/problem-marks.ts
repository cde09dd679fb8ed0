import { ThemeColor, ThemeIcon } from 'vscode';
import type { Problem } from '../../../server/src/protocol/catalogs';
import { counted } from '../common/wording';

export function problemCount(problems: Problem[]): string | false {
  return problems.length > 0 && counted(problems.length, 'problem');
}

export function problemIcon(problems: Problem[]): ThemeIcon | undefined {
  const worst = problems.find(({ severity }) => severity === 'error') ?? problems[0];
  return worst && SEVERITY_ICONS[worst.severity];
}

export const SEVERITY_ICONS = {
  error: new ThemeIcon('error', new ThemeColor('list.errorForeground')),
  warning: new ThemeIcon('warning', new ThemeColor('list.warningForeground')),
  information: new ThemeIcon('info'),
};
