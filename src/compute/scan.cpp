#include "compute/scan.h"

#include <algorithm>
#include <cmath>

namespace argand::compute {
namespace {

// Columns walked together, so that every cache line fetched is used.
constexpr Index kStrip = 32;

/// Calls `visit(state, offset, position)` on each element, in order along the axis, and then
/// `finish(state, number)` for each line.
template <class State, class Visit, class Finish>
void walkLines(const AxisView& view, bool reverse, State start, Visit visit, Finish finish) {
  for (Index slice = 0; slice < view.outer; ++slice) {
    for (Index left = 0; left < view.inner; left += kStrip) {
      const Index width = std::min(kStrip, view.inner - left);
      std::array<State, kStrip> states;
      std::fill_n(states.begin(), width, start);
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

template <class T>
void scanReal(const Scan& how, const AxisView& view, const T* in, T* out) {
  using Total = std::conditional_t<std::is_integral_v<T>, T, double>;
  const bool adds = how.kind == Reduction::Sum;
  const auto visit = [&](Total& total, Index at, Index) {
    const Total before = total;
    total = adds ? total + in[at] : total * in[at];
    out[at] = static_cast<T>(how.exclusive ? before : total);
  };
  walkLines<Total>(view, how.reverse, adds ? 0 : 1, visit, [](Total, Index) {});
}

template <class T>
void multiplyComplex(const Scan& how, const AxisView& view, std::array<const void*, 2> in,
                     std::array<void*, 2> out) {
  using Total = std::array<double, 2>;
  const auto visit = [&](Total& total, Index at, Index) {
    const Total before = total;
    const double re = static_cast<const T*>(in[0])[at], im = static_cast<const T*>(in[1])[at];
    total = {before[0] * re - before[1] * im, before[0] * im + before[1] * re};
    for (const int plane : {0, 1}) {
      static_cast<T*>(out[plane])[at] = static_cast<T>((how.exclusive ? before : total)[plane]);
    }
  };
  walkLines<Total>(view, how.reverse, {1, 0}, visit, [](Total, Index) {});
}

}  // namespace

void scan(const Scan& how, DType dtype, const AxisView& view, std::array<const void*, 2> in,
          std::array<void*, 2> out) {
  const AxisView lines = view.length == 0 ? AxisView{} : view;
  if (isComplex(dtype)) {
    return dispatchFloat(realOf(dtype), [&]<class T> { multiplyComplex<T>(how, lines, in, out); });
  }
  dispatchNumber(dtype, [&]<class T> {
    scanReal(how, lines, static_cast<const T*>(in[0]), static_cast<T*>(out[0]));
  });
}

void findExtreme(Reduction kind, DType dtype, const AxisView& view, const void* in,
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
