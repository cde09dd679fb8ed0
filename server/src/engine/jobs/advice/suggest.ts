import type { AdviceRequests, AdviceResults } from '../../../protocol/advice';
import type { JobContext } from '../../runtime/context';
export declare function suggest(request: AdviceRequests['suggest'], context: JobContext): Promise<AdviceResults['suggest']>;
