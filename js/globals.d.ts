// What scripts/lib/package.ts supplies.

declare const PACKAGE_VERSION: string;

declare module 'build:*' {
  export const binary: string;
  export const createModule: import('./runtime/module.js').Build['createModule'];
}
