/** The binary, gzipped. */
export const packed: Uint8Array<ArrayBuffer>;
