#include "compute/arg_max.h"

#include <cmath>

#include "compute/line_walk.h"
#include "compute/reduce.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

struct Best {
  double value = -HUGE_VAL;
  Index position = 0;

  /// It does not branch, since in a short line the outcome could not be predicted.
  void consider(double candidate, Index at) {
    position += (at - position) & -static_cast<Index>(candidate > value);
    value = simd::max(simd::splat(value), simd::splat(candidate))[0];
  }
};

constexpr Index kLeastBlockedLength = 256;

/// Vector code finds each block's extreme, and only a block that beats those before is searched.
template <class T>
Index searchInBlocks(Reduction kind, double sign, const T* line, Index length) {
  const Index block = length < 8192 ? 64 : 256;
  Best best;
  const auto search = [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (sign * line[i] > best.value) best = {sign * line[i], i};
    }
  };
  std::array<T, 256> extremes;
  Index first = 0;
  while (const Index blocks = std::min((length - first) / block, std::ssize(extremes))) {
    reduce(kind, dtypeOf<T>(), {blocks, block, 1}, line + first, extremes.data());
    for (Index i = 0; i < blocks; ++i, first += block) {
      // The extreme of a block that holds a NaN is NaN, so such a block is searched too.
      if (!(sign * extremes[i] <= best.value)) search(first, first + block);
    }
  }
  search(first, length);
  return best.position;
}

}  // namespace

void argExtreme(Reduction kind, DType dtype, const AxisView& view, const void* in,
                std::int32_t* out) {
  const double sign = kind == Reduction::Max ? 1 : -1;
  dispatchNumber(dtype, [&]<class T> {
    const T* values = static_cast<const T*>(in);
    if (view.inner == 1 && view.length >= kLeastBlockedLength) {
      for (Index line = 0; line < view.outer; ++line)
        out[line] = searchInBlocks(kind, sign, values + line * view.length, view.length);
      return;
    }
    walkLines<Best>(
        view, false, {},
        [&](Best& best, Index at, Index position) { best.consider(sign * values[at], position); },
        [&](const Best& best, Index line) {
          out[line] = static_cast<std::int32_t>(best.position);
        });
  });
}

}  // namespace argand::compute
