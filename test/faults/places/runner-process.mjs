// Runs the commands that it is sent. An error that nothing catches ends it with a stack, which is a finding.
import { createRequire } from 'node:module';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';

const { runCli } = createRequire(import.meta.url)('../../../dist/cli.js');

process.on('disconnect', () => process.exit());
process.on('message', async ({ cwd, args, env }) => {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const texts = [text(stdout), text(stderr)];
  const code = await runCli(args, { cwd, env, stdout, stderr });
  // After its end, a command of its own would have had nowhere to write.
  for (const stream of [stdout, stderr]) stream.on('error', () => undefined).end();
  process.send({ code, signal: null, stdout: await texts[0], stderr: await texts[1] });
});
