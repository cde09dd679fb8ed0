/** Which files make up which object. */
import { Failure } from '../../../protocol/failure';
import type { ObjectName } from '../../common/metadata';
import { objectKey, type FileCatalog } from '../../common/source';
import type { FileFormat } from '../formats/format';
import { isIgnored, type Storage, type StoredFile } from '../storage/storage';
import { PathPattern } from './patterns';

export interface KnownFile {
  file: StoredFile;
  format: FileFormat;
}

export interface Group {
  object: ObjectName;
  isSet: boolean;
  files: KnownFile[];
  /** The table that it is, of a file that has several. */
  part?: string;
  /** Why the file's parts are unknown. */
  failure?: Failure;
}

export async function findGroups(
  storage: Storage,
  formats: FileFormat[],
  catalog?: FileCatalog,
  signal?: AbortSignal,
): Promise<Group[]> {
  const sets = [...(catalog?.sets ?? [])].map(([name, globs]) => ({
    name,
    patterns: globs.map((glob) => new PathPattern(glob)),
  }));
  const all = sets.flatMap(({ patterns }) => patterns);
  const files = await listFiles(storage, formats, all);
  const groups = new Map<string, Group>();
  for (const { name, patterns } of sets) {
    const matching = files.filter(({ file }) => patterns.some((pattern) => pattern.matches(file.name)));
    groups.set(name, { object: { name }, isSet: true, files: matching });
  }
  const taken = new Set([...groups.values()].flatMap((group) => group.files));
  for (const known of files.filter((it) => !taken.has(it) && !it.file.name.includes('/'))) {
    for (const group of await groupsIn(known, catalog, signal)) {
      const earlier = groups.get(objectKey(group.object));
      if (!earlier) groups.set(objectKey(group.object), group);
      else if (!earlier.isSet) earlier.files.push(known);
    }
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

/** In the order of the names' bytes, which is how the target decides which file is the later. */
async function listFiles(storage: Storage, formats: FileFormat[], patterns: PathPattern[]): Promise<KnownFile[]> {
  const listed = await storage.list({
    deep: patterns.some(({ isDeep }) => isDeep),
    enters: (folder) => patterns.some((pattern) => pattern.enters(folder)),
  });
  return listed
    .flatMap((file) => {
      const format = formats.find(({ ending }) => ending.test(file.name));
      return format && !file.name.split('/').some(isIgnored) ? { file, format, order: Buffer.from(file.name) } : [];
    })
    .sort((a, b) => Buffer.compare(a.order, b.order));
}

async function groupsIn(known: KnownFile, catalog?: FileCatalog, signal?: AbortSignal): Promise<Group[]> {
  const { file, format } = known;
  const stem = file.name.replace(format.ending, '');
  if (!format.parts) return [{ object: { name: stem }, isSet: false, files: [known] }];
  const groupOf = (part: string): Group => ({
    object: { schema: stem, name: part },
    isSet: false,
    files: [known],
    part,
  });
  try {
    return (await format.parts(file, signal)).map(groupOf);
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    // The parts that are expected stay, so that a spoilt file does not pass for one that lost them.
    const expected = catalog?.namesIn?.(stem) ?? [];
    return (expected.length > 0 ? expected : [stem]).map((part) => ({ ...groupOf(part), failure }));
  }
}
