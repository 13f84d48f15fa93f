#include "compute/scan.h"

#include <functional>

#include "compute/line_walk.h"

namespace argand::compute {
namespace {

/// `Combine` is chosen at compile time, since short lines leave no room for a branch.
template <class T, class Combine>
void scanReal(const Scan& how, const AxisView& view, int identity, const T* in, T* out) {
  using Total = std::conditional_t<std::is_integral_v<T>, T, double>;
  const auto visit = [in, out, exclusive = how.exclusive](Total& total, Index at, Index) {
    const Total before = total;
    total = Combine{}(total, in[at]);
    out[at] = static_cast<T>(exclusive ? before : total);
  };
  walkLines<Total>(view, how.reverse, identity, visit, [](Total, Index) {});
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
    const auto* from = static_cast<const T*>(in[0]);
    auto* to = static_cast<T*>(out[0]);
    how.kind == Reduction::Sum ? scanReal<T, std::plus<>>(how, lines, 0, from, to)
                               : scanReal<T, std::multiplies<>>(how, lines, 1, from, to);
  });
}

}  // namespace argand::compute
