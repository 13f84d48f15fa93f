#pragma once

#include <array>

#include "compute/reduce.h"

/// Cumulative sums and products along the middle axis of [outer, length, inner].
namespace argand::compute {

struct Scan {
  Reduction kind;  // Sum or Product
  bool exclusive, reverse;
};

/// Sums take a real dtype, and products any numeric one. `in` and `out` hold a pointer for each
/// plane. Floats accumulate in double.
void scan(const Scan& how, DType dtype, const AxisView& view, std::array<const void*, 2> in,
          std::array<void*, 2> out);

}  // namespace argand::compute
