// Inflates and compiles the builds, each of which is packed in a chunk of JavaScript.
import { inStage } from './failures.js';
import type { Build, BuildName, CreateModule } from './module.js';

/** A loader for each build that an entry can reach. */
export type Builds = Partial<Record<BuildName, () => Promise<Build>>>;

type Bytes = Uint8Array<ArrayBuffer>;
type Inflate = (gzipped: Bytes) => Uint8Array | Promise<ArrayBuffer>;

export type PackedBuilds = Partial<
  Record<BuildName, () => Promise<{ gzipped: Bytes; createModule: CreateModule }>>
>;

export const inflateByStream: Inflate = (gzipped) =>
  new Response(
    new Blob([gzipped]).stream().pipeThrough(new DecompressionStream('gzip')),
  ).arrayBuffer();

/** Each build is compiled once. */
export function unpacking(packed: PackedBuilds, inflate: Inflate): Builds {
  const builds: Builds = {};
  for (const [name, load] of Object.entries(packed)) {
    let compiled: WebAssembly.Module | undefined;
    builds[name as BuildName] = async () => {
      const { gzipped, createModule } = await inStage('load', load);
      if (!compiled) {
        const binary = await inStage('inflate', () => inflate(gzipped));
        compiled = await inStage('compile', () => WebAssembly.compile(binary as BufferSource));
      }
      return { compiled, createModule };
    };
  }
  return builds;
}
