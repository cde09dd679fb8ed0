import { variableNames, variableProblem } from '../../common/variables';
import { channelUrlProblem, type Scheme } from '../connections/channel-url';
import { ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import { CHANNEL_KINDS, EMAIL_KEYS, NOTIFICATION_KEYS } from '../schema/notification-schema';
import { isSet } from '../workspaces/read-workspace';
import { entriesOf, valueOf, type Entry, type Path, type TreeNode } from '../yaml/tree';
import type { Findings } from './findings';

export function checkNotifications({ origins }: Catalog, findings: Findings): void {
  checkUrl(origins.openLineage?.value, 'http', ['settings'], findings, { variable: 'LINEAGE_URL' });
  for (const [name, { key, entries }] of origins.notifications) {
    const path = ['notifications', name];
    const [channel, ...others] = entries.filter(
      (it) => it.value.kind !== 'null' && CHANNEL_KINDS.some((kind) => kind === it.key.text),
    );
    if (channel) checkChannel(channel, `${name.toUpperCase().replace(/\W|^(?=\d)/g, '_')}_URL`, path, findings);
    else if (entries.every((it) => Object.hasOwn(NOTIFICATION_KEYS, it.key.text))) {
      findings.atPath(
        path,
        'missing-setting',
        key,
        `This notification goes nowhere. Add one of ${CHANNEL_KINDS.map(ticked).join(', ')}.`,
      );
    }
    for (const other of others) {
      const message = `This notification already has ${ticked(channel?.key.text ?? '')}. Give ${ticked(other.key.text)} one of its own.`;
      findings.atPath(path, 'invalid-value', other.key, message);
    }
  }
}

function checkChannel({ key, value }: Entry, variable: string, path: Path, findings: Findings): void {
  if (key.text !== 'email') return checkUrl(value, 'http', path, findings, { variable, isSecret: true });
  if (value.kind !== 'map') return;
  for (const needed of Object.keys(EMAIL_KEYS).filter((name) => !isSet(entriesOf(value), name))) {
    findings.atPath(path, 'missing-setting', key, `\`email\` needs a value for ${ticked(needed)}. Add it.`);
  }
  checkUrl(valueOf(entriesOf(value), 'server'), 'smtp', path, findings, { variable });
}

/** With `isSecret`, the URL is all that it takes to post there. Otherwise only a password in it is a secret. */
function checkUrl(
  node: TreeNode | undefined,
  scheme: Scheme,
  path: Path,
  findings: Findings,
  { variable, isSecret = false }: { variable: string; isSecret?: boolean },
): void {
  if (node?.kind !== 'scalar' || node.text.trim() === '') return;
  const { text } = node;
  const isLiteral = variableNames(text).length === 0;
  const problem = variableProblem(text) ?? (isLiteral ? channelUrlProblem(text.trim(), scheme) : undefined);
  if (problem) return findings.atPath(path, 'invalid-value', node, problem);
  if (!(isSecret && isLiteral) && !/:\/\/[^/:]*:(?!-|\$\{)[^/]+@/.test(text)) return;
  const message = `Whoever can read this file can use this URL. Write \${${variable}} here and set it in .env.`;
  findings.atPath(path, 'plain-password', node, message, {
    facts: { span: { start: 0, end: text.length }, name: variable },
  });
}
