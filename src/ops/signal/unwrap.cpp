#include "ops/signal/unwrap.h"

#include "compute/unwrap.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/plan.h"

namespace argand::ops {

Tensor unwrap(const Tensor& x, Axis axis) {
  require(!isComplex(x.dtype()), "needs real phases, not dtype ", x.dtype(),
          ": take angle() first");
  const AxisView view = viewAround(x.shape(), normalizeAxis(axis, x.rank()));
  const Tensor phases = x.dtype() == DType::Int32 ? x : toFloat(x);
  TensorType result{promote(x.dtype(), DType::Float32), x.shape()};
  if (x.size() == 0) return Tensor::allocate(result.dtype, result.shape);
  const auto run = [dtype = phases.dtype(), view](const Memory& memory) {
    compute::unwrap(dtype, view, memory.input(0), memory.output());
  };
  return applyPlan({phases}, std::move(result), {run});
}

}  // namespace argand::ops
