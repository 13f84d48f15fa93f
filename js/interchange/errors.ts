export function fail(caller: string, cause: string): never {
  throw new Error(`${caller}: ${cause}.`);
}

/** Quotes text from a file, which may be of any length. */
export function quoted(text: string): string {
  return `'${text.length > 40 ? `${text.slice(0, 40)}...` : text}'`;
}
