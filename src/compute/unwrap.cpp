#include "compute/unwrap.h"

#include <cmath>
#include <numbers>

#include "compute/line_walk.h"

namespace argand::compute {

void unwrap(DType dtype, const AxisView& view, const void* phases, void* out) {
  constexpr double kTurn = 2 * std::numbers::pi;
  dispatchNumber(dtype, [&]<class T> {
    // Floats are compared with pi as they round it, so that a step of their pi is no jump.
    using Step = std::conditional_t<std::is_integral_v<T>, double, T>;
    using Result = std::conditional_t<std::is_integral_v<T>, float, T>;
    struct Line {
      Step previous;
      double turns;
    };
    const auto visit = [from = static_cast<const T*>(phases), to = static_cast<Result*>(out)](
                           Line& line, Index at, Index position) {
      const Step phase = from[at], step = position == 0 ? 0 : phase - line.previous;
      // A step of exactly pi, or an odd multiple of it, keeps its direction.
      const Step turns = std::ceil(std::abs(step) / static_cast<Step>(kTurn) - Step{0.5});
      line = {phase, line.turns + std::copysign(turns, step)};
      to[at] = static_cast<Result>(phase - line.turns * kTurn);
    };
    walkLines<Line>(view, false, {}, visit, [](Line, Index) {});
  });
}

}  // namespace argand::compute
