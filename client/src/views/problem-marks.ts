import type { ThemeIcon } from 'vscode';
import type { Problem } from '../../../server/src/protocol/catalogs';
import { counted } from '../wording';
import { SEVERITY_ICONS } from './severity-icons';

export function problemCount(problems: Problem[]): string | false {
  return problems.length > 0 && counted(problems.length, 'problem');
}

export function problemIcon(problems: Problem[]): ThemeIcon | undefined {
  const worst = problems.find(({ severity }) => severity === 'error') ?? problems[0];
  return worst && SEVERITY_ICONS[worst.severity];
}
