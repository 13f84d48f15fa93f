/** Calls `onUse` whenever an own property is read or set. Returns a function that stops watching. */
export function watch(owner: object, key: string, onUse: () => void): () => void {
  let value: unknown = Reflect.get(owner, key);
  Object.defineProperty(owner, key, {
    configurable: true,
    enumerable: true,
    get() {
      onUse();
      return value;
    },
    set(given) {
      onUse();
      value = given;
    },
  });
  return () => Object.defineProperty(owner, key, { value, writable: true });
}
