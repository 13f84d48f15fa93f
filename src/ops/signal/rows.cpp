#include "ops/signal/rows.h"

#include "ops/plan.h"

namespace argand::ops {

Shape withLast(Shape shape, Int length) {
  shape.back() = length;
  return shape;
}

Tensor applyToRows(const Tensor& x, Int length, compute::PreparedRows transform) {
  auto run = [rows = std::move(transform.run)](const Memory& memory) {
    rows(memory.input(0), memory.output(), memory.scratch);
  };
  return applyPlan({x}, {x.dtype(), withLast(x.shape(), length)},
                   {std::move(run), transform.scratchBytes, transform.tableBytes});
}

}  // namespace argand::ops
