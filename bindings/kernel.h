#pragma once

#include <span>
#include <tuple>
#include <type_traits>
#include <variant>

#include "bindings/arguments.h"

namespace argand::bindings {

using Result = std::variant<Tensor, Tensors, Ints>;

/// One row of the table that JavaScript registers with tfjs.
struct Kernel {
  /// A row whose name starts in lower case is for the package's own use, and is not registered.
  const char* name;

  /// tfjs's names for the inputs and attributes, in the order that `run` reads them, with spaces
  /// between. "tensors" is the inputs themselves, where they are a list.
  const char* parameters;

  Result (*run)(Arguments&);
};

/// Shared by all functions of one signature, which keeps the table small.
template <class Returned, class... Parameters>
[[gnu::noinline]] Result callWithArguments(Returned (*function)(Parameters...),
                                           Arguments& arguments) {
  // Braces, because they read from left to right.
  const std::tuple<decltype(Parameter<std::remove_cvref_t<Parameters>>::read(arguments))...> values{
      Parameter<std::remove_cvref_t<Parameters>>::read(arguments)...};
  return std::apply(function, values);
}

template <auto Function>
constexpr Kernel kernel(const char* name, const char* parameters) {
  return {name, parameters,
          [](Arguments& arguments) { return callWithArguments(+Function, arguments); }};
}

using Kernels = std::span<const Kernel>;

/// One function for each file in kernels/.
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

/// All of those, joined.
Kernels allKernels();

}  // namespace argand::bindings
