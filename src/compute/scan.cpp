#include "compute/scan.h"

#include "compute/line_walk.h"

namespace argand::compute {
namespace {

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

}  // namespace argand::compute
