#include "ops/elementwise/elementwise.h"

#include <array>

#include "bindings/kernel.h"
#include "ops/elementwise/arithmetic.h"

namespace argand::bindings {
namespace {

constexpr std::array kRows{
    kernel<ops::pow>("Pow", "a b"),
    kernel<ops::addN>("AddN", "tensors"),
    kernel<ops::select>("Select", "condition t e"),
    kernel<ops::batchNorm>("FusedBatchNorm", "x mean variance scale offset varianceEpsilon"),
};

}  // namespace

Result runFunctor(const compute::Elementwise& functor, Arguments& arguments) {
  std::array<ops::TensorOrNumber, compute::kMaxArity> operands{0.0, 0.0, 0.0, 0.0};
  for (int k = 0; k < functor.arity; ++k) operands[k] = read<ops::TensorOrNumber>(arguments);
  return ops::mapElements(functor, std::span(operands).first(functor.arity));
}

Kernels elementwiseKernels() { return kRows; }

}  // namespace argand::bindings
