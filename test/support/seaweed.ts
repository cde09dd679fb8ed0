import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import * as sdk from '@aws-sdk/client-s3';
import { freePort } from './postgres';
import { until } from './until';

export const KEYS = { accessKeyId: 'TESTKEYID', secretAccessKey: 'test/secret+of the:bucket' };

const PORTS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

/** `TIDEMARK_SEAWEEDFS` is the folder that holds `bin/weed`. */
export function findSeaweed(): string | undefined {
  const prefix = process.env.TIDEMARK_SEAWEEDFS ?? join(homedir(), '.cache', 'tidemark', 'seaweedfs');
  const program = join(prefix, 'bin', 'weed');
  return spawnSync(program, ['version']).status === 0 ? program : undefined;
}

/** A throwaway S3 server on loopback ports, with one bucket. */
export class Seaweed {
  readonly bucket = 'exports';
  readonly endpoint: string;
  readonly client: sdk.S3Client;

  private constructor(
    readonly port: number,
    readonly stop: () => Promise<void>,
  ) {
    this.endpoint = `http://127.0.0.1:${port}`;
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
    this.client = new sdk.S3Client({
      endpoint: this.endpoint,
      credentials: { ...KEYS },
      region: 'us-east-1',
      defaultsMode: 'standard',
      forcePathStyle: true,
      requestChecksumCalculation: 'WHEN_REQUIRED',
    });
  }

  static async start(): Promise<Seaweed> {
    const program = findSeaweed();
    if (!program) throw new Error("Install conda-forge's seaweedfs, and set TIDEMARK_SEAWEEDFS to its prefix.");
    const folder = mkdtempSync(join(tmpdir(), 'tidemark-s3-'));
    const credentials = [{ accessKey: KEYS.accessKeyId, secretKey: KEYS.secretAccessKey }];
    const identities = [{ name: 'test', credentials, actions: ['Admin', 'Read', 'List', 'Write'] }];
    writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
    const free = new Set<number>();
    while (free.size < PORTS.length) free.add(await freePort());
    const ports = [...free];
    const options = [
      ...['-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-master.telemetry=false', '-master.volumeSizeLimitMB=1000'],
      ...['-dir=.', '-volume.max=20', '-s3', '-s3.config=s3.json', '-s3.port.iceberg=0'],
      ...['filer', 's3'].map((part) => `-${part}.localSocket=${join(folder, `${part}.sock`)}`),
      ...PORTS.map((name, index) => `-${name}=${ports[index]}`),
    ];
    const env = { PATH: process.env.PATH, HOME: folder };
    const child = spawn(program, ['server', ...options], { cwd: folder, env, stdio: 'ignore' });
    const exited = once(child, 'exit');
    const kill = (): void => void child.kill('SIGKILL');
    process.once('exit', kill);
    const server = new Seaweed(ports[PORTS.indexOf('s3.port')] ?? 0, async () => {
      kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
      for (const [index, name] of PORTS.entries()) {
        const part = /^(\w+)\.port\.grpc$/.exec(name)?.[1];
        if (part) rmSync(`/tmp/seaweedfs-${part}-grpc-${ports[index]}.sock`, { force: true });
      }
    });
    for (const step of [
      () => server.client.send(new sdk.CreateBucketCommand({ Bucket: server.bucket })),
      () => server.put('ready', 'yes').then(() => true),
    ]) {
      await until('seaweedfs', () => {
        if (child.exitCode !== null) throw new Error(`weed exited with ${child.exitCode}.`);
        return step().catch(() => false);
      });
    }
    return server;
  }

  async put(Key: string, Body: string | Buffer): Promise<void> {
    await this.client.send(
      new sdk.PutObjectCommand({ Bucket: this.bucket, Key, Body, ContentLength: Buffer.byteLength(Body) }),
    );
  }

  async remove(Key: string): Promise<void> {
    await this.client.send(new sdk.DeleteObjectCommand({ Bucket: this.bucket, Key }));
  }

  async text(Key: string): Promise<string | undefined> {
    return (await this.client.send(new sdk.GetObjectCommand({ Bucket: this.bucket, Key }))).Body?.transformToString();
  }

  async keys(Prefix: string): Promise<(string | undefined)[]> {
    const { Contents = [] } = await this.client.send(new sdk.ListObjectsV2Command({ Bucket: this.bucket, Prefix }));
    return Contents.map(({ Key }) => Key);
  }

  /** The keys of uploads that were begun, and neither completed nor aborted. */
  async unfinished(): Promise<(string | undefined)[]> {
    const { Uploads = [] } = await this.client.send(new sdk.ListMultipartUploadsCommand({ Bucket: this.bucket }));
    return Uploads.map(({ Key }) => Key);
  }
}
