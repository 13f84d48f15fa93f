// Tells a user's registered gradients from tfjs's built-in ones, which share one registry.
//
// tfjs-layers registers its own copies of the built-in gradients, so comparing objects does not
// work. But those are always registered as one long sequence, from Abs to ZerosLike.
import { Abs, type GradConfig, getGradient, ZerosLike } from '@tensorflow/tfjs-core';
import { gradientRegistry } from './internals.js';

/** A sequence this long counts as built in. tfjs 3.21 and 4.22 both have over 100 gradients. */
const LEAST_BUILT_IN = 90;

const builtIn = new WeakSet<GradConfig>();
let run: GradConfig[] = [];

function noteRegistration(config: GradConfig): void {
  if (config.kernelName === Abs) run = [];
  run.push(config);
  if (config.kernelName !== ZerosLike) return;
  if (run.length >= LEAST_BUILT_IN) for (const member of run) builtIn.add(member);
  run = [];
}

/**
 * Call it once, at import. A gradient that replaced a built-in one before then is taken for built
 * in.
 */
export function watchRegistrations(): void {
  const registry = gradientRegistry();
  if (!registry) return;
  for (const config of registry.values()) noteRegistration(config);
  const set = registry.set.bind(registry);
  registry.set = (kernel, config) => {
    noteRegistration(config);
    return set(kernel, config);
  };
}

export function hasUserGradient(kernel: string): boolean {
  const config = getGradient(kernel);
  return config !== undefined && !builtIn.has(config);
}
