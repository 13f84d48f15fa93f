// tfjs-converter has no hook between reading a model's file and building its graph, and does not tell
// which ops have been registered. Both are reached through undocumented members of GraphModel.
import type { io } from '@tensorflow/tfjs-core';

type Load = (artifacts: io.ModelArtifacts, ...rest: unknown[]) => boolean;

interface ModelInternals {
  artifacts: io.ModelArtifacts;
  executor: { graph: { nodes: Record<string, { category?: string }> } };
  loadSync: Load;
  /** Later versions have this, and a model whose weights are streamed skips `loadSync`. */
  loadWithWeightMap?: Load;
}

/** The converter's `GraphModel`. */
export type ModelClass = new (source: io.IOHandler) => object;

const rewriting = new WeakSet<ModelClass>();

/**
 * Makes models pass each of their graphs through `rewrite` as they load. `save` still writes the
 * original graphs.
 */
export function rewriteOnLoad<Graph extends object>(
  Model: ModelClass,
  rewrite: (graph: Graph) => Graph,
): void {
  if (rewriting.has(Model)) return;
  rewriting.add(Model);
  const prototype = Model.prototype as ModelInternals;
  const method = prototype.loadWithWeightMap ? 'loadWithWeightMap' : 'loadSync';
  const load = prototype[method] as Load;
  prototype[method] = function (this: ModelInternals, artifacts, ...rest) {
    const [modelTopology, modelInitializer] = [
      artifacts.modelTopology,
      artifacts.modelInitializer,
    ].map((graph) => (graph && 'node' in graph ? rewrite(graph as Graph) : graph));
    const isLoaded = load.call(this, { ...artifacts, modelTopology, modelInitializer }, ...rest);
    this.artifacts = artifacts;
    return isLoaded;
  };
}

/** Whether `registerOp` has been given this op. It loads a graph of one node, which needs no backend. */
export function isRegistered(Model: ModelClass, op: string): boolean {
  const probe = new Model({}) as ModelInternals;
  const modelTopology = { node: [{ name: 'probe', op }], versions: {} };
  probe.loadSync({ modelTopology, weightSpecs: [], weightData: new ArrayBuffer(0) });
  return probe.executor.graph.nodes.probe.category === 'custom';
}
