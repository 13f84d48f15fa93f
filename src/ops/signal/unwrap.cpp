#include "ops/signal/unwrap.h"

#include "compute/unwrap.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"

namespace argand::ops {

Tensor unwrap(const Tensor& x, Axis axis) {
  require(!isComplex(x.dtype()), "needs real phases, not dtype ", x.dtype(),
          ": take angle() first");
  const AxisView view = viewAround(x.shape(), normalizeAxis(axis, x.rank()));
  const Tensor phases = x.dtype() == DType::Int32 ? x : toFloat(x);
  Tensor result = Tensor::allocate(promote(x.dtype(), DType::Float32), x.shape());
  if (x.size() > 0)
    compute::unwrap(phases.dtype(), view, phases.data<void>(), result.writable<void>());
  return result;
}

}  // namespace argand::ops
