#pragma once

#include "bindings/kernel.h"
#include "ops/plan.h"

namespace argand::bindings {

struct RecordedCall {
  const Kernel* kernel;

  /// A tensor's handle is its position among the call's inputs.
  std::span<const double> message;
  std::vector<ops::TensorType> results;

  /// Calls the kernel on tensors that may be symbols. An op that needs their values becomes an
  /// opaque step, which calls the kernel again at each run.
  [[nodiscard]] Tensors trace(const Tensors& inputs) const;
};

}  // namespace argand::bindings
