// What scripts/lib/package.ts and the hosts supply.

declare const PACKAGE_VERSION: string;

declare module '*.wasm' {
  const compiled: WebAssembly.Module;
  export default compiled;
}
