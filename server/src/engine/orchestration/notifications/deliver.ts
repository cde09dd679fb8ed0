/** Sends one message to one server. The address is a secret, so no error says more than what went wrong. */
import { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { resolveChannelUrl } from '../../../catalog/connections/channel-url';
import type { Notification } from '../../../catalog/model/operations';
import { expandVariables } from '../../../common/variables';
import { Failure } from '../../../protocol/failure';
import type { Notice } from '../../../protocol/operations';
import { systemClock } from '../../runtime/clock';
import type { JobContext } from '../../runtime/context';
import type { Project } from '../../runtime/project';
import { wordNotice } from './wording';

const ATTEMPT_MS = 5000;
const PAUSES_MS = [500, 1000];
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1)$/;

type Pacing = Pick<JobContext, 'signal' | 'clock'>;

/** Another attempt would fare no better. */
class Refused extends Failure {}

/** Answers with false for a notification that is turned off. */
export async function deliver(
  { name, channel }: Notification,
  notice: Notice,
  project: Project,
  pacing: Pacing,
): Promise<boolean> {
  project.refuseErrors(({ notification }) => notification === name);
  const what = `the notification "${name}"`;
  const url =
    channel && resolveChannelUrl(channel.url, channel.kind === 'email' ? 'smtp' : 'http', project.variables, what);
  if (!channel || !url) return false;
  const { subject, text } = wordNotice(notice);
  if (channel.kind === 'email') {
    const [from = '', ...to] = [channel.from, ...channel.to].map((address) =>
      expandVariables(address, project.variables, what),
    );
    await withRetries(pacing, (signal) => sendMail(url, { from, to, subject, text }, signal));
  } else {
    const body = channel.kind === 'slack' ? { text: escapeSlack(`${subject}\n${text}`), mrkdwn: false } : notice;
    await withRetries(pacing, (signal) => postJson(url, body, signal));
  }
  return true;
}

/** Slack reads `<!channel>` and `<url|label>` in any text. */
function escapeSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export async function withRetries(
  { signal, clock = systemClock }: Pacing,
  attempt: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  for (let failed = 0; ; failed++) {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), ATTEMPT_MS);
    const own = AbortSignal.any([signal, late.signal]);
    try {
      return await attempt(own);
    } catch (error) {
      const pause = PAUSES_MS[failed];
      if (error instanceof Refused || pause === undefined || signal.aborted) {
        throw new Failure(own.aborted ? 'The server did not answer in time.' : causeOf(error));
      }
      await clock.sleep(pause, signal);
    } finally {
      clearTimeout(timer);
    }
  }
}

function causeOf(error: unknown): string {
  if (error instanceof Failure) return error.message;
  if (error instanceof Error && error.cause) return causeOf(error.cause);
  const code = error instanceof Error && 'code' in error ? ` (${String(error.code)})` : '';
  return `The server could not be reached${code}. Check its address, and its certificate.`;
}

export async function postJson(address: URL, body: object, signal: AbortSignal, apiKey?: string): Promise<void> {
  const url = Object.assign(new URL(address), { username: '', password: '' });
  const login = address.username && Buffer.from(unescape(`${address.username}:${address.password}`)).toString('base64');
  const authorization = apiKey ? `Bearer ${apiKey}` : login && `Basic ${login}`;
  const headers = { 'content-type': 'application/json', ...(authorization && { authorization }) };
  // To follow a redirect would turn the POST into a GET, which then seems to have worked.
  const response = await fetch(url, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
    redirect: 'manual',
    signal,
  });
  await response.body?.cancel();
  const { ok, status } = response;
  if (ok) return;
  const message = `The server answered ${status}.`;
  throw status >= 500 || status === 408 || status === 429
    ? new Failure(message)
    : new Refused(`${message} Check the URL.`);
}

async function sendMail(
  url: URL,
  mail: { from: string; to: string[]; subject: string; text: string },
  signal: AbortSignal,
): Promise<void> {
  const { createTransport } = await import('nodemailer');
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const secure = url.protocol === 'smtps:';
  const auth = url.username ? { user: unescape(url.username), pass: unescape(url.password) } : undefined;
  const port = Number(url.port) || (secure ? 465 : auth ? 587 : 25);
  // With a socket of its own, an attempt ends when its time is up.
  const socket = new Socket({ signal }).on('error', () => undefined);
  const isLocal = LOOPBACK.test(host);
  const transport = createTransport({
    host,
    port,
    secure,
    auth,
    socket,
    ignoreTLS: isLocal,
    requireTLS: !!auth && !isLocal,
  });
  const { rejected } = await transport
    .sendMail(mail)
    .catch((error: Error & { responseCode?: number; command?: string }) => {
      const { responseCode, command = '' } = error;
      if (responseCode === undefined) throw error;
      const message = `The mail server answered ${responseCode} to ${command.split(' ')[0]}.`;
      throw responseCode < 500 ? new Failure(message) : new Refused(`${message} Check the login and the addresses.`);
    });
  if (rejected.length > 0) throw new Refused(`The mail server refused ${rejected.length} of the addresses under "to".`);
}
