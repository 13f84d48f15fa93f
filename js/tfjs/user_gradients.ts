// Tells the gradients that a user has registered from tfjs's stock, which share one registry.
//
// tfjs-layers has its own copy of the stock, so identity cannot tell them apart. But the stock always
// arrives as one long run, from Abs to ZerosLike.
import { Abs, type GradConfig, getGradient, ZerosLike } from '@tensorflow/tfjs-core';
import { gradientRegistry } from './internals.js';

/** tfjs 3.21 and 4.22 both have over 100. */
const LEAST_STOCK = 90;

const stock = new WeakSet<GradConfig>();
let run: GradConfig[] = [];

function noteRegistration(config: GradConfig): void {
  if (config.kernelName === Abs) run = [];
  run.push(config);
  if (config.kernelName !== ZerosLike) return;
  if (run.length >= LEAST_STOCK) for (const member of run) stock.add(member);
  run = [];
}

/** Call it once, at import. Until then, a gradient that replaces one of the stock passes for stock. */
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
  return config !== undefined && !stock.has(config);
}
