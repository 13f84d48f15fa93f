#include "ops/search/multinomial.h"

#include "compute/multinomial.h"
#include "ops/elementwise/cast.h"
#include "ops/plan.h"

namespace argand::ops {

Tensor multinomial(const Tensor& logits, Int samples, double seed, bool normalized) {
  requireRank(logits, 2, "logits");
  const Tensor values = toDoubles(logits);
  const Shape shape{logits.dim(0), samples};
  if (elementCount(shape) == 0) return Tensor::allocate(DType::Int32, shape);
  const compute::Draws draws{logits.dim(0), logits.dim(1), static_cast<Index>(samples), seed,
                             normalized};
  const auto run = [draws](const Memory& memory) {
    compute::multinomial(draws, memory.input<double>(0), memory.output<std::int32_t>(),
                         static_cast<double*>(memory.scratch));
  };
  return applyPlan({values}, {DType::Int32, shape}, {run, draws.outcomes * Int{sizeof(double)}});
}

}  // namespace argand::ops
