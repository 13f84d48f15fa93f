#include "ops/elementwise/elementwise.h"

#include <array>

#include "bindings/kernel.h"
#include "ops/elementwise/arithmetic.h"
#include "program/lowering.h"

namespace argand::bindings {
namespace {

namespace lower = program::lower;

constexpr std::array kRows{
    kernel<ops::pow, lower::pow>("Pow", "a b"),
    kernel<ops::addN, lower::addN>("AddN", "tensors"),
    kernel<ops::select, lower::select>("Select", "condition t e"),
    kernel<ops::batchNorm, lower::batchNorm>("FusedBatchNorm",
                                             "x mean variance scale offset varianceEpsilon"),
};

}  // namespace

Result runFunctor(const compute::Elementwise& functor, Arguments& arguments) {
  std::array<ops::TensorOrNumber, compute::kMaxArity> operands{0.0, 0.0, 0.0, 0.0};
  for (int k = 0; k < functor.arity; ++k) operands[k] = read<ops::TensorOrNumber>(arguments);
  return ops::mapElements(functor, std::span(operands).first(functor.arity));
}

program::OptionalValue lowerFunctor(const compute::Elementwise& functor, program::Builder& builder,
                                    Arguments& arguments) {
  std::vector<program::Builder::Operand> operands;
  operands.reserve(functor.arity);
  for (int k = 0; k < functor.arity; ++k)
    operands.push_back(read<program::Builder::Operand>(arguments));
  return builder.map(functor, operands);
}

Kernels elementwiseKernels() { return kRows; }

}  // namespace argand::bindings
