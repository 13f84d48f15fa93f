#pragma once

#include <span>
#include <type_traits>
#include <utility>
#include <variant>

#include "bindings/arguments.h"
#include "compute/elementwise.h"

namespace argand::bindings {

using Result = std::variant<Tensor, Tensors, Ints>;

/// One row of the table of kernels that JavaScript calls.
struct Kernel {
  const char* name;

  /// tfjs's names for the inputs and attributes, in the order that `run` reads them, with spaces
  /// between. "tensors" is the inputs themselves, where they are a list.
  const char* parameters;

  Result (*run)(Arguments&);

  /// Only the package calls it: it is not registered with tfjs.
  bool isPrivate = false;

  /// It compares strings, so their ids must be in the strings' order, and equal for equal strings.
  bool comparesStrings = false;

  /// The shapes of its results depend on its inputs' values, so a program cannot plan for them.
  bool shapeDependsOnValues = false;
};

constexpr Kernel unregistered(Kernel row) {
  row.isPrivate = true;
  return row;
}

constexpr Kernel comparingStrings(Kernel row) {
  row.comparesStrings = true;
  return row;
}

constexpr Kernel dataDependent(Kernel row) {
  row.shapeDependsOnValues = true;
  return row;
}

/// Calls a function from a constructor, since only arguments in braces are read from left to right.
struct OrderedCall {
  template <class Function, class... Values>
  explicit OrderedCall(Function function, Values&&... values)
      : result(function(std::forward<Values>(values)...)) {}

  Result result;
};

/// Reads the arguments and calls the function. All functions of one signature share this code.
template <class Returned, class... Parameters>
[[gnu::noinline]] Result callWithArguments(Returned (*function)(Parameters...),
                                           Arguments& arguments) {
  return OrderedCall{function, Parameter<std::remove_cvref_t<Parameters>>::read(arguments)...}
      .result;
}

/// The row of a function. Its parameters' types decide how the arguments are read and checked.
template <auto Function>
constexpr Kernel kernel(const char* name, const char* parameters) {
  return {name, parameters,
          [](Arguments& arguments) { return callWithArguments(+Function, arguments); }};
}

/// What the row of an elementwise functor runs.
Result runFunctor(const compute::Elementwise& functor, Arguments& arguments);

using Kernels = std::span<const Kernel>;

/// One function for each file in kernels/.
Kernels functorKernels();
Kernels elementwiseKernels();
Kernels movementKernels();
Kernels imageKernels();
Kernels searchKernels();
Kernels sparseKernels();
Kernels dataFormatKernels();
Kernels reductionKernels();
Kernels networkKernels();
Kernels spectralKernels();
Kernels signalKernels();
Kernels loopKernels();
Kernels extensionKernels();

/// All of those, joined.
Kernels allKernels();

}  // namespace argand::bindings
