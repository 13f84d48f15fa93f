#include "ops/signal/precision.h"

#include "compute/indices.h"
#include "ops/branch.h"
#include "ops/elementwise/cast.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

/// Samples of 16 bits keep the speed of float32, which has digits to spare for them.
bool hasLargeValue(const std::int32_t* values, std::size_t count) {
  constexpr Int kLargestShort = 1 << 16;
  return compute::firstOutside({values, count}, -kLargestShort, kLargestShort + 1) != nullptr;
}

}  // namespace

DType losslessOf(const Tensor& x) {
  if (x.dtype() != DType::Int32) return realOf(promote(x.dtype(), DType::Float32));
  const bool isShort = x.hasValues() && !hasLargeValue(x.data<std::int32_t>(), x.size());
  return isShort ? DType::Float32 : DType::Float64;
}

Tensor inLosslessPrecision(const Tensors& operands,
                           const std::function<Tensor(const Tensors&)>& op) {
  DType precision = DType::Float32;
  std::vector<Input> unknown;
  Ints sizes;
  for (const Tensor& x : operands) {
    if (x.dtype() != DType::Int32 || x.hasValues()) {
      precision = promote(precision, losslessOf(x));
      continue;
    }
    unknown.emplace_back(x);
    sizes.push_back(x.size());
  }
  const auto onWidened = [&](bool isLarge, Tensors own) {
    for (Tensor& x : own) x = widened(x, isLarge ? DType::Float64 : precision);
    return op(own);
  };
  if (unknown.empty() || isDouble(precision)) return onWidened(false, operands);
  const auto survey = [sizes](const Memory& memory) {
    bool& isLarge = *memory.output<bool>() = false;
    for (int k = 0; k < std::ssize(sizes); ++k)
      isLarge = isLarge || hasLargeValue(memory.input<std::int32_t>(k), sizes[k]);
  };
  return branchOn(applyPlan(unknown, {DType::Bool, {}}, {survey}), operands, onWidened);
}

DType inKindOf(DType dtype, DType like) {
  return promote(dtype, isComplex(like) ? DType::Complex64 : DType::Float32);
}

}  // namespace argand::ops
