/** `make`, with its answers kept for as long as their subject lives. Callers share an answer, and must not change it. */
export function remembered<Subject extends object, T>(make: (subject: Subject) => T): (subject: Subject) => T {
  const answers = new WeakMap<Subject, T>();
  return (subject) => {
    if (!answers.has(subject)) answers.set(subject, make(subject));
    return answers.get(subject) as T;
  };
}
