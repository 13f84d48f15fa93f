#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/dtype.h"
#include "core/types.h"

namespace argand::compute {

/// Anything but zero is true. A float becomes an integer by truncation, saturating; NaN becomes 0.
template <class To, class From>
To convertValue(From value) {
  if constexpr (std::is_same_v<To, std::uint8_t>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
#ifdef __wasm_nontrapping_fptoint__
    return static_cast<To>(__builtin_wasm_trunc_saturate_s_i32_f64(value));
#else
    using Limits = std::numeric_limits<To>;
    return std::isnan(value)
               ? 0
               : static_cast<To>(std::clamp<double>(value, Limits::min(), Limits::max()));
#endif
  } else {
    return static_cast<To>(value);
  }
}

/// convertValue over a plane, between two different real dtypes.
void convert(Index count, DType toType, void* to, DType fromType, const void* from);

/// The same, where the dtypes may also be equal.
void convertOrCopy(Index count, DType toType, void* to, DType fromType, const void* from);

}  // namespace argand::compute
