export const gzipped: Uint8Array<ArrayBuffer>;
