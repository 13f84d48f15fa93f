#include <array>

#include "bindings/kernel.h"
#include "bindings/recording.h"
#include "core/error.h"
#include "program/scan.h"

namespace argand::bindings {
namespace {

/// The operands are the carry, the sequences, and what the step closes over. In the step's
/// recording, a source's handle is its position among those, and stands for one slice of a
/// sequence.
Tensors scan(const Tensors& operands, Int carryCount, Int sequenceCount, const Reals& step,
             bool isReversed) {
  require(
      carryCount >= 0 && sequenceCount >= 0 && carryCount + sequenceCount <= std::ssize(operands),
      "there are too few operands");
  for (const Tensor& x : operands) {
    if (x.dtype() == DType::String) refuse(x.dtype());
  }
  const auto traceStep = [&](program::GraphTracer& tracer, const Tensors& arguments) {
    return traceRecording(step, tracer, [&](Int handle, const ops::TensorType&) {
      require(handle >= 0 && handle < std::ssize(operands), "the step has an unknown source");
      return (handle < std::ssize(arguments) ? arguments : operands)[handle];
    });
  };
  const auto sequences = operands.begin() + carryCount;
  return program::scan(traceStep, {operands.begin(), sequences},
                       {sequences, sequences + sequenceCount}, isReversed,
                       program::GraphTracer::of(operands));
}

constexpr std::array kRows{
    unregistered(kernel<scan>("scan", "operands carryCount sequenceCount step reverse")),
};

}  // namespace

Kernels loopKernels() { return kRows; }

}  // namespace argand::bindings
