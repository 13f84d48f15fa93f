export { createModule } from './glue.js';

export const gzipped: Uint8Array<ArrayBuffer>;
