export { inflate } from '../runtime/inflate_xz.js';
export { createModule } from './glue.js';

/** The plain build, as xz. */
export const packed: Uint8Array<ArrayBuffer>;
