import { variableProblem } from '../../common/variables';
import { findConnector } from '../connections/connection-text';
import type { Code } from '../diagnostics/codes';
import type { Place } from '../diagnostics/diagnostic';
import { ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import { addressProblem, EMBEDDED_REFUSAL, TEXT_KEYS, TLS_KEYS } from '../schema/temporal-settings';
import type { Findings } from './findings';

const PATH = ['settings', 'temporal'];

export function temporal({ temporal: settings, origins, target, connections }: Catalog, findings: Findings): void {
  const [first] = origins.temporal.values();
  if (!settings || !first) return;
  const placeOf = (name: string): Place => origins.temporal.get(name)?.value ?? first.key;
  const report = (code: Code, name: string, message: string): void =>
    findings.atPath(PATH, code, placeOf(name), message);
  const isLiteral = (text: string): boolean => !text.includes('${');

  for (const name of TEXT_KEYS) {
    const problem = variableProblem(settings[name] ?? '');
    if (problem) report('invalid-value', name, problem);
  }
  const { address, apiKey, certFile, keyFile } = settings;
  if ((origins.temporal.get('address')?.value.kind ?? 'null') === 'null') {
    findings.atPath(PATH, 'missing-setting', first.key, '`settings.temporal` needs an `address`, as `host:port`.');
  } else if (address && isLiteral(address)) {
    const problem = addressProblem(address);
    if (problem) report('invalid-value', 'address', problem);
    else if (target === undefined || findConnector(connections.get(target) ?? '')?.capabilities.singleSession) {
      // Only batches are refused, so it must not block the rest as an error would.
      findings.atPath(PATH, 'invalid-value', placeOf('address'), EMBEDDED_REFUSAL, { severity: 'warning' });
    }
  }
  if ((certFile === undefined) !== (keyFile === undefined)) {
    const [given, lacking] = certFile === undefined ? ['keyFile', 'certFile'] : ['certFile', 'keyFile'];
    report('missing-setting', given, `${ticked(given)} needs ${ticked(lacking)} too.`);
  }
  for (const name of settings.tls === false ? TLS_KEYS : []) {
    if (settings[name] !== undefined)
      report('invalid-value', name, `${ticked(name)} needs TLS. Remove \`tls: false\`.`);
  }
  if (apiKey && isLiteral(apiKey)) {
    const message = 'Whoever can read this file can read the key. Write ${TEMPORAL_API_KEY} here and set it in .env.';
    const facts = { span: { start: 0, end: apiKey.length }, name: 'TEMPORAL_API_KEY' };
    findings.atPath(PATH, 'plain-password', placeOf('apiKey'), message, { facts });
  }
}
