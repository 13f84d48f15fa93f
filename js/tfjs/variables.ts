// What recording a function needs to know about tfjs's variables.
import { type Tensor, Variable } from '@tensorflow/tfjs-core';
import { internals } from './internals.js';
import { watch } from './watch.js';

export const allVariables = (): Variable[] => Object.values(internals().state.registeredVariables);

/**
 * Makes an assignment to any variable with a lower id call `refuse` instead. By default those are
 * the variables that exist now. Returns a function that ends this.
 */
export function forbidAssignments(
  refuse: (variable: Variable) => never,
  firstAllowedId = internals().nextTensorId(),
): () => void {
  const { assign } = Variable.prototype;
  Variable.prototype.assign = function (this: Variable, value: Tensor) {
    if (this.id < firstAllowedId) refuse(this);
    assign.call(this, value);
  };
  return () => {
    Variable.prototype.assign = assign;
  };
}

/**
 * A variable that is an argument of a function being recorded. The function may also close over it,
 * and a program must tell the two apart. So the function gets a stand-in, which behaves as the
 * variable does.
 */
export class PassedVariable {
  /** Whether the function reached the variable's data by another way than a stand-in. */
  isUsedDirectly = false;
  /**
   * Whether the function read the variable's name. Optimisers and `variableGrads` do, and the
   * recording is then valid for this variable alone.
   */
  isNamed = false;
  private isForwarding = false;
  private readonly firstDataId: object;
  private readonly restorers: (() => void)[];

  constructor(private readonly variable: Variable) {
    this.firstDataId = variable.dataId;
    this.restorers = [
      watch(variable, 'dataId', () => {
        this.isUsedDirectly ||= !this.isForwarding;
      }),
      watch(variable, 'name', () => {
        this.isNamed = true;
      }),
    ];
  }

  /** Makes the stand-in, which has the data id of `snapshot` until the variable is assigned. */
  standIn(snapshot: Tensor): Variable {
    const { variable } = this;
    const currentDataId = () =>
      variable.dataId === this.firstDataId ? snapshot.dataId : variable.dataId;
    return Object.create(variable, {
      dataId: { get: () => this.forward(currentDataId) },
      assign: { value: (x: Tensor) => this.forward(() => variable.assign(x)) },
      dispose: { value: () => variable.dispose() },
    });
  }

  stopWatching(): void {
    for (const undo of this.restorers) undo();
  }

  private forward<Result>(action: () => Result): Result {
    const outer = this.isForwarding;
    this.isForwarding = true;
    try {
      return action();
    } finally {
      this.isForwarding = outer;
    }
  }
}
