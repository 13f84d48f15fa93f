#pragma once

#include <functional>
#include <initializer_list>
#include <span>

#include "core/tensor.h"

/// How an op computes. It checks its operands' types, makes a plan from those, and applies it.
///
/// On tensors with values, the plan runs at once. On the symbols with which a program is traced, it
/// becomes a step of that program. So one function is both the eager op and its description.
namespace argand::ops {

struct TensorType {
  DType dtype;
  Shape shape;
};

/// Where a run finds its dense operands, its results and its scratch.
struct Memory {
  /// Two pointers for each tensor: to the planes of a complex one, or twice to that of a real one.
  const void* const* inputs;
  void* const* outputs;
  void* scratch;

  template <class T = void>
  [[nodiscard]] const T* input(int position, int plane = 0) const {
    return static_cast<const T*>(inputs[2 * position + plane]);
  }
  template <class T = void>
  [[nodiscard]] T* output(int position = 0, int plane = 0) const {
    return static_cast<T*>(outputs[2 * position + plane]);
  }
  [[nodiscard]] std::array<const void*, 2> planesOfInput(int position) const {
    return {input(position, 0), input(position, 1)};
  }
  [[nodiscard]] std::array<void*, 2> planesOfOutput(int position) const {
    return {output(position, 0), output(position, 1)};
  }
};

/// All that is decided about a computation before it sees values.
struct Plan {
  /// Writes every element of the results. It may be called many times, long after the op has
  /// returned, so it captures by value. It does not allocate, except to throw for a bad value.
  std::function<void(const Memory&)> run;
  Int scratchBytes = 0;

  /// The size of the tables or packed weights that `run` holds.
  Int keptBytes = 0;

  /// The position of an input that `run` holds in another form, so a program need not keep it.
  std::optional<int> unreadInput{};

  /// It calls an op that has no plan, and so it does allocate.
  bool isOpaque = false;
};

/// A reference to an operand, for the duration of a call.
class Input {
 public:
  Input(const Tensor& x) : tensor_(&x) {}
  const Tensor& operator*() const { return *tensor_; }
  const Tensor* operator->() const { return tensor_; }

 private:
  const Tensor* tensor_;
};

struct Inputs : std::span<const Input> {
  Inputs(std::initializer_list<Input> list) : span(list.begin(), list.size()) {}
  Inputs(std::span<const Input> list) : span(list) {}
  Inputs(const std::vector<Input>& list) : span(list) {}
};

/// Runs the plan, or adds it to the program that is being traced.
Tensor applyPlan(Inputs inputs, TensorType result, Plan plan);
Tensors applyPlanForMany(Inputs inputs, const std::vector<TensorType>& results, Plan plan);

}  // namespace argand::ops
