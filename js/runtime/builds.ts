// Inflates and compiles the builds, each of which is packed in a chunk of JavaScript.
import { inStage } from './failures.js';
import type { Build, BuildName, CreateModule } from './module.js';

/** A loader for each build that an entry can reach. */
export type Builds = Partial<Record<BuildName, () => Promise<Build>>>;

type Bytes = Uint8Array<ArrayBuffer>;
export type Inflate = (packed: Bytes) => Uint8Array | Promise<Uint8Array>;

export type PackedBuilds = Partial<
  Record<BuildName, () => Promise<{ packed: Bytes; inflate: Inflate; createModule: CreateModule }>>
>;

/** Each build is compiled once. */
export function unpacking(chunks: PackedBuilds): Builds {
  const builds: Builds = {};
  for (const [name, load] of Object.entries(chunks)) {
    let compiled: WebAssembly.Module | undefined;
    builds[name as BuildName] = async () => {
      const { packed, inflate, createModule } = await inStage('load', load);
      if (!compiled) {
        const binary = await inStage('inflate', () => inflate(packed));
        compiled = await inStage('compile', () => WebAssembly.compile(binary as BufferSource));
      }
      return { compiled, createModule };
    };
  }
  return builds;
}
