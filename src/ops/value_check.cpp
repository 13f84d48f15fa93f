#include "ops/value_check.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compute/convert.h"
#include "compute/indices.h"
#include "core/error.h"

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

Tensor checkIntegers(const Tensor& x, DType dtype, double low, double high, std::string_view name) {
  for (const DType type : {x.dtype(), dtype}) {
    if (type != DType::Int32 && type != DType::Float64) refuse(type);
  }
  require(!std::isunordered(low, high), "low and high must not be NaN");
  if (x.dtype() == DType::Int32 || dtype == DType::Int32) {
    // An empty range stays empty.
    low = std::clamp<double>(std::ceil(low), -kMaxElements - 1, kMaxElements + 1);
    high = std::clamp<double>(std::floor(high), -kMaxElements - 2, kMaxElements);
  }
  auto run = [=, from = x.dtype(), count = x.size(),
              name = std::string(name)](const Memory& memory) {
    const auto refuseValue = [&](double value) {
      fail(name, " is ", value, ", but must be a whole number from ", low, " to ", high);
    };
    const auto size = static_cast<std::size_t>(count);
    if (from == DType::Float64) {
      if (const auto* bad = compute::firstNotWhole({memory.input<double>(0), size}, low, high))
        refuseValue(*bad);
    } else if (const auto* bad =
                   compute::firstOutside({memory.input<std::int32_t>(0), size},
                                         static_cast<Int>(low), static_cast<Int>(high) + 1)) {
      refuseValue(*bad);
    }
    if (from == dtype) {
      std::memcpy(memory.output(), memory.input(0), size * planeElementBytes(dtype));
    } else {
      compute::convert(count, dtype, memory.output(), from, memory.input(0));
    }
  };
  return applyPlan({x}, {dtype, x.shape()}, {std::move(run)});
}

Tensor refuseIf(const Tensor& isBad, std::string_view message) {
  require(isBad.dtype() == DType::Bool && isBad.rank() == 0, "isBad must be a bool scalar");
  // The result is a new tensor, since a recording leaves out a call that returns its operand.
  auto run = [message = std::string(message)](const Memory& memory) {
    if (*memory.input<std::uint8_t>(0) != 0) failVerbatim(message);
    *memory.output<std::uint8_t>() = 0;
  };
  return applyPlan({isBad}, {DType::Bool, {}}, {std::move(run)});
}

}  // namespace argand::ops
