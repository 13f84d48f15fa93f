/** Whoever catches the Error adds the file, the tensor or the node that it concerns. */
export function refuse(cause: string): never {
  throw new Error(cause);
}

/** Runs `work`, and puts `subject` before the message of any Error. */
export function concerning<Result>(subject: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new Error(`${subject}: ${cause.replace(/\.$/, '')}.`, { cause: error });
  }
}
