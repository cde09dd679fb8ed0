import type { Services } from '../services';
import { previewData } from './preview-data';
import type { Subject } from './subject';

export function previewTarget(services: Services, subject: Subject): Promise<void> {
  return previewData(services, subject, 'target');
}
