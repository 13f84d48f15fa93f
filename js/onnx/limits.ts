// A few bytes can describe a huge model, so these are checked before the work that they bound.

/** Of a file, which is also protobuf's limit, and of all weights as they are held. */
export const MAX_MODEL_BYTES = 2 ** 31;

/** Once each call of a function has been replaced by its body. */
export const MAX_NODES = 250_000;

/** Of subgraphs and calls of functions, within each other. */
export const MAX_NESTING = 30;

/** Of a tensor whose values an op needs as numbers, such as the sizes of a Split. */
export const MAX_READ = 2 ** 16;
