import { writeMetadata } from '../../folder/metadata-store';
import { messageOf } from '../../protocol/failure';
import type { JobContext } from '../context';
import type { Project } from '../project';
import type { Survey } from '../survey';

/** Writes the metadata file of each source that has none yet. */
export async function saveFirstMetadata(
  { context, project }: { context: JobContext; project: Project },
  surveys: Map<string, Survey>,
): Promise<void> {
  for (const [name, survey] of surveys) {
    if (project.saved.metadata.has(name)) continue;
    // A catalog on a read-only disk can still be loaded.
    await writeMetadata(context.folder, name, survey.metadata).catch((error) =>
      context.emit({ type: 'notice', message: messageOf(error) }),
    );
  }
}
