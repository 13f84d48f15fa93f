export function fail(caller: string, cause: string): never {
  throw new Error(`${caller}: ${cause}.`);
}

/** Quotes text from a file, which may be of any length. */
export function quoted(text: string, most = 40): string {
  return `'${text.length > most ? `${text.slice(0, most)}...` : text}'`;
}

/** The `caller` for an error about one member of an archive. */
export const inMember = (caller: string, name: string): string =>
  `${caller}: member ${quoted(name, 200)}`;
