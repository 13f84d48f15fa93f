#pragma once

#include <algorithm>
#include <array>

#include "core/shape.h"

namespace argand::compute {

/// Calls `visit(state, offset, position)` on each element, in order along the axis, and then
/// `finish(state, number)` for each line.
template <class State, class Visit, class Finish>
void walkLines(AxisView view, bool reverse, State first, Visit visit, Finish finish) {
  // Columns are walked this many at a time, so that every cache line fetched is used whole.
  constexpr Index kStrip = 32;
  if (view.inner < 4) {
    // So few columns are walked one by one, which keeps the state in registers.
    const Index start = reverse ? view.length - 1 : 0, step = reverse ? -1 : 1;
    for (Index column = 0; column < view.inner; ++column) {
      for (Index slice = 0; slice < view.outer; ++slice) {
        State state = first;
        Index at = (slice * view.length + start) * view.inner + column;
        for (Index position = start, left = view.length; left > 0; --left) {
          visit(state, at, position);
          position += step;
          at += step * view.inner;
        }
        finish(state, slice * view.inner + column);
      }
    }
    return;
  }
  for (Index slice = 0; slice < view.outer; ++slice) {
    for (Index left = 0; left < view.inner; left += kStrip) {
      const Index width = std::min(kStrip, view.inner - left);
      std::array<State, kStrip> states;
      std::fill_n(states.begin(), width, first);
      for (Index step = 0; step < view.length; ++step) {
        const Index position = reverse ? view.length - 1 - step : step;
        const Index row = (slice * view.length + position) * view.inner + left;
#pragma GCC unroll 1
        for (Index i = 0; i < width; ++i) visit(states[i], row + i, position);
      }
      for (Index i = 0; i < width; ++i) finish(states[i], slice * view.inner + left + i);
    }
  }
}

}  // namespace argand::compute
