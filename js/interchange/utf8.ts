/** Returns a reader of UTF-8 that gives nothing for other bytes, and keeps a byte order mark. */
export function utf8Reader(): (bytes: Uint8Array) => string | undefined {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  return (bytes) => {
    try {
      return decoder.decode(bytes);
    } catch {
      return undefined;
    }
  };
}
