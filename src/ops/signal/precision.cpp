#include "ops/signal/precision.h"

#include "ops/reduction/reduce.h"

namespace argand::ops {

DType losslessOf(const Tensor& x) {
  if (x.dtype() != DType::Int32 || x.size() == 0) return realOf(promote(x.dtype(), DType::Float32));
  // Samples of 16 bits keep the speed of float32, which has digits to spare for them.
  constexpr int kLargestShort = 1 << 16;
  const bool isShort = *max(x, {}, false).data<std::int32_t>() <= kLargestShort &&
                       *min(x, {}, false).data<std::int32_t>() >= -kLargestShort;
  return isShort ? DType::Float32 : DType::Float64;
}

DType inKindOf(DType dtype, DType like) {
  return promote(dtype, isComplex(like) ? DType::Complex64 : DType::Float32);
}

}  // namespace argand::ops
