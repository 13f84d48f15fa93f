// The public API of tfjs-backend-argand/linalg.
export * from './functions.js';
export * from './norm.js';
