export { createModule } from './glue.js';

/** The plain build, gzipped. */
export const packed: Uint8Array<ArrayBuffer>;
