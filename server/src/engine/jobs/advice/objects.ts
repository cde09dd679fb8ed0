import type { AdviceRequests, AdviceResults } from '../../../protocol/advice';
import type { JobContext } from '../../runtime/context';
export declare function objects(request: AdviceRequests['objects'], context: JobContext): Promise<AdviceResults['objects']>;
