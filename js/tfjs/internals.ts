// The parts of tfjs-core's engine that it does not document. Only this folder may use them.
import {
  type DataId,
  engine,
  type GradConfig,
  type KernelBackend,
  type Tensor,
  type TensorInfo,
  type Variable,
  version_core,
} from '@tensorflow/tfjs-core';

export type Inputs = Record<string, Tensor>;

/**
 * A function for each input's gradient, by the input's name. The tape calls only those that it
 * needs.
 */
export type Gradients = Record<string, () => Tensor>;

/** The gradient of a `customGrad`, or of the engine's clone of a tensor that it saves. */
export type GivenGradient = (dy: Tensor, saved: Tensor[]) => Gradients;

export interface TapeNode {
  /** For a node with a given gradient, this is only the name of the enclosing scope. */
  kernelName: string;
  inputs: Inputs;
  outputs: Tensor[];
  /** The engine disposes these when the outermost gradient is done. */
  saved: Tensor[];
  gradient?: (dys: (Tensor | null)[]) => Gradients;
}

export interface EngineInternals {
  backendName: string | null;
  backendInstance: KernelBackend | null;
  registry: Record<string, KernelBackend | undefined>;
  state: {
    activeTape?: TapeNode[] | null;
    activeScope: { id: number } | null;
    scopeStack: { id: number; name: string }[];
    numTensors: number;
    nextTapeNodeId: number;
    registeredVariables: Record<string, Variable>;
    gradientDepth: number;
    kernelDepth: number;
    tensorInfo: WeakMap<DataId, { backend: KernelBackend }>;
  };
  runKernel(name: string, inputs: object, attrs: object): Tensor | Tensor[];
  makeTensor(values: unknown, shape: number[], dtype: string): Tensor;
  makeTensorFromTensorInfo(info: TensorInfo): Tensor;
  makeVariable(initialValue: Tensor, trainable?: boolean, name?: string, dtype?: string): Tensor;
  moveData(to: KernelBackend, dataId: DataId): void;
  nextTensorId(): number;
  isTapeOn(): boolean;
  clone(x: Tensor): Tensor;
  /** The tensors that the kernel's registered gradient needs saved. */
  getTensorsForGradient(kernel: string, inputs: Inputs, outputs: Tensor[]): Tensor[];
  addTapeNode(
    name: string,
    inputs: Inputs,
    outputs: Tensor[],
    given: GivenGradient | null,
    saved: Tensor[],
    attrs?: object,
  ): void;
  gradients(
    f: () => Tensor,
    xs: Tensor[],
    dy?: Tensor,
    allowsNone?: boolean,
  ): { value: Tensor; grads: (Tensor | undefined)[] };
}

export const internals = (): EngineInternals => engine() as unknown as EngineInternals;

/** Where `registerGradient` puts its argument. Every copy of tfjs-core shares it. */
export function gradientRegistry(): Map<string, GradConfig> | undefined {
  const globals: Map<string, Map<string, GradConfig>> | undefined = Reflect.get(
    globalThis,
    '_tfGlobals',
  );
  return globals?.get('gradRegistry');
}

/**
 * The type ensures that no member is forgotten here. Members that a new engine does not have yet
 * are left out.
 */
const REQUIRED: Record<
  Exclude<keyof EngineInternals, 'backendName' | 'backendInstance'>,
  string
> = {
  registry: 'object',
  state: 'object',
  runKernel: 'function',
  makeTensor: 'function',
  makeTensorFromTensorInfo: 'function',
  makeVariable: 'function',
  moveData: 'function',
  nextTensorId: 'function',
  isTapeOn: 'function',
  clone: 'function',
  getTensorsForGradient: 'function',
  addTapeNode: 'function',
  gradients: 'function',
};

const REQUIRED_STATE: Record<
  Exclude<keyof EngineInternals['state'], 'activeTape' | 'activeScope'>,
  string
> = {
  scopeStack: 'object',
  numTensors: 'number',
  nextTapeNodeId: 'number',
  registeredVariables: 'object',
  gradientDepth: 'number',
  kernelDepth: 'number',
  tensorInfo: 'object',
};

function missingFrom(owner: object | undefined, required: object, prefix: string): string[] {
  return Object.entries(required)
    .filter(([name, type]) => typeof Reflect.get(owner ?? {}, name) !== type)
    .map(([name]) => prefix + name);
}

/** Throws if this copy of tfjs-core lacks something that the backend relies on. */
export function checkInternals(): void {
  const missing = [
    ...missingFrom(internals(), REQUIRED, 'engine.'),
    ...missingFrom(internals().state, REQUIRED_STATE, 'engine.state.'),
    ...(gradientRegistry() ? [] : ['gradRegistry']),
  ];
  if (missing.length === 0) return;
  throw new Error(
    `Argand could not start: @tensorflow/tfjs-core ${version_core} lacks ${missing.join(', ')}. ` +
      "Install a version in the range of this package's peerDependencies.",
  );
}
