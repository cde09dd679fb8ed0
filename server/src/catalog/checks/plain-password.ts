import { plainPasswordSpan } from '../connections/connection-text';
import type { Catalog } from '../model/model';
import { placeInScalar } from '../yaml/scalar-place';
import type { Findings } from './findings';

export function plainPassword(catalog: Catalog, findings: Findings): void {
  for (const [name, { value }] of catalog.origins.connections) {
    if (value.kind !== 'scalar') continue;
    const span = plainPasswordSpan(value.text);
    if (!span) continue;
    const variable = `${name.toUpperCase().replace(/\W|^(?=\d)/g, '_')}_PASSWORD`;
    const lacksBraces = /^\$([A-Za-z_]\w*)$/.exec(value.text.slice(span.start, span.end));
    const message = lacksBraces
      ? 'This is sent as the password, just as written. A variable needs braces: ${NAME}.'
      : `Whoever can read this file can read the password. Write \${${variable}} here and set it in .env.`;
    findings.atPath(['connections', name], 'plain-password', placeInScalar(value, span), message, {
      facts: { span, name: lacksBraces?.[1] ?? variable },
    });
  }
}
