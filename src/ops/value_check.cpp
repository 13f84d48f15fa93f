#include "ops/value_check.h"

#include <cstring>

#include "compute/indices.h"

namespace argand::ops {

Tensor withValuesChecked(const Tensor& x, std::function<void(const Memory&)> check) {
  if (x.hasValues()) {
    const std::array planes{x.data<void>(), x.data<void>(x.planes() - 1)};
    check({planes.data(), nullptr, nullptr});
    return x;
  }
  const auto run = [check = std::move(check), bytes = x.planeBytes(),
                    planes = x.planes()](const Memory& memory) {
    check(memory);
    for (int plane = 0; plane < planes; ++plane)
      std::memcpy(memory.output(0, plane), memory.input(0, plane), bytes);
  };
  return applyPlan({x}, {x.dtype(), x.shape()}, {run});
}

Tensor withRangeChecked(const Tensor& x, Int low, Int end, void (*refuse)(Int value, Int end)) {
  const auto check = [=, count = static_cast<std::size_t>(x.size())](const std::int32_t* values) {
    if (const auto* value = compute::firstOutside({values, count}, low, end)) refuse(*value, end);
  };
  // Every eager gather comes here, so it is spared the allocation of a closure.
  if (x.hasValues()) {
    check(x.data<std::int32_t>());
    return x;
  }
  return withValuesChecked(x,
                           [check](const Memory& memory) { check(memory.input<std::int32_t>(0)); });
}

}  // namespace argand::ops
