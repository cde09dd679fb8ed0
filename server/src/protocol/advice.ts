/** The jobs that look at the sources and advise. */

export interface AdviceRequests {
  objects: { selectors: string[] };
  /** With `write`, the advice goes into the catalog's files. */
  suggest: { selectors: string[]; write?: boolean };
}

export interface AdviceResults {
  objects: { objects: { name: string }[] };
  suggest: { objects: { name: string }[] };
}
