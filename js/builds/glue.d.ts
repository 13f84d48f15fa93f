import type { CreateModule } from '../runtime/module.js';

/** Emscripten's JavaScript for the builds without threads. */
export const createModule: CreateModule;
