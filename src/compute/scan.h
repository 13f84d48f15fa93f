#pragma once

#include <array>

#include "compute/reduce.h"

/// Walks along an axis that must see its elements in order.
namespace argand::compute {

struct Scan {
  Reduction kind;  // Sum or Product
  bool exclusive, reverse;
};

/// Running sums of a real tensor, or running products of any. Floats accumulate in double.
void scan(const Scan& how, DType dtype, const AxisView& view, std::array<const void*, 2> in,
          std::array<void*, 2> out);

/// Where the first Max or Min lies along the axis, passing over NaN.
void findExtreme(Reduction kind, DType dtype, const AxisView& view, const void* in,
                 std::int32_t* out);

}  // namespace argand::compute
