#include "ops/search/multinomial.h"

#include "compute/multinomial.h"
#include "ops/elementwise/cast.h"

namespace argand::ops {

Tensor multinomial(const Tensor& logits, Int samples, double seed, bool normalized) {
  requireRank(logits, 2, "logits");
  const Tensor values = toDoubles(logits);
  Tensor result = Tensor::allocate(DType::Int32, {logits.dim(0), samples});
  if (result.size() == 0) return result;
  compute::multinomial(
      {logits.dim(0), logits.dim(1), static_cast<Index>(samples), seed, normalized},
      values.data<double>(), result.writable<std::int32_t>());
  return result;
}

}  // namespace argand::ops
