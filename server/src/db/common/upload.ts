import { Failure } from '../../protocol/failure';

/** A file that is being written. Nobody sees any of it until `finish`, and one of the same name stays till then. */
export interface Upload {
  /** Wait for it before the next call. The chunk is the caller's again after that. */
  write(chunk: Buffer): Promise<void>;
  finish(): Promise<void>;
  /** Does nothing after `finish`. */
  discard(): Promise<void>;
}

/** `finish` got no answer, so the file is either the old one or the whole new one. */
export class UnconfirmedUpload extends Failure {}
