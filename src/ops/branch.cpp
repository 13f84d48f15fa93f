#include "ops/branch.h"

#include "ops/tracer.h"

namespace argand::ops {

Tensor branchOn(const Tensor& condition, const Tensors& operands, const Branches& branches) {
  if (condition.hasValues()) return branches(*condition.data<std::uint8_t>() != 0, operands);
  std::vector<Input> inputs(operands.begin(), operands.end());
  inputs.emplace_back(condition);
  return tracerOf(inputs)->branchOn(condition, operands, branches);
}

}  // namespace argand::ops
