#include "compute/arg_max.h"

#include <cmath>

#include "compute/line_walk.h"

namespace argand::compute {

void argExtreme(Reduction kind, DType dtype, const AxisView& view, const void* in,
                std::int32_t* out) {
  struct Best {
    double value;
    Index position;
  };
  const double sign = kind == Reduction::Max ? 1 : -1;
  dispatchNumber(dtype, [&]<class T> {
    const auto visit = [&](Best& best, Index at, Index position) {
      const double value = sign * static_cast<const T*>(in)[at];
      if (value > best.value) best = {value, position};
    };
    walkLines<Best>(view, false, {-HUGE_VAL, 0}, visit, [&](const Best& best, Index line) {
      out[line] = static_cast<std::int32_t>(best.position);
    });
  });
}

}  // namespace argand::compute
