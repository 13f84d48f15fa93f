#include "compute/weighted_gather.h"

#include <algorithm>

#include "compute/copy.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

// Slices narrower than a vector are widened by transposing this many outer steps at a time.
constexpr Index kTransposedRows = 16;
constexpr Int kLongestTransposedRow = 1 << 16;

/// Writes the slices [begin, end) of one outer step, where each slice has `inner` elements.
template <class T>
[[gnu::noinline]] void sumTaps(const Taps& taps, Index begin, Index end, Index inner, void* to,
                               const void* from) {
  constexpr Index kLanes = simd::kLanes<T>;
  const Index width = taps.width;
  const std::int32_t* indices = taps.indices + begin * width;
  const T* weights = static_cast<const T*>(taps.weights) + begin * width;
  T* out = static_cast<T*>(to) + begin * inner;
  const auto sumsAt = [&]<int Vectors>(Index column) __attribute__((always_inline)) {
    std::array<simd::Vec<T>, Vectors> sums{};
#pragma GCC unroll 1
    for (Index tap = 0; tap < width; ++tap) {
      if (weights[tap] == 0) continue;
      const T* in = static_cast<const T*>(from) + indices[tap] * inner + column;
      const auto weight = simd::splat(weights[tap]);
      simd::unrolled<Vectors>(
          [&](int k) { sums[k] = simd::madd(weight, simd::load(in + k * kLanes), sums[k]); });
    }
    return sums;
  };
  for (Index slice = begin; slice < end;
       ++slice, indices += width, weights += width, out += inner) {
    Index column = 0;
    for (; column + 4 * kLanes <= inner; column += 4 * kLanes) {
      const auto sums = sumsAt.template operator()<4>(column);
      simd::unrolled<4>([&](int k) { simd::store(out + column + k * kLanes, sums[k]); });
    }
    for (; column < inner; column += kLanes)
      simd::storeUpTo(out + column, sumsAt.template operator()<1>(column)[0], inner - column);
  }
}

}  // namespace

void weightedGather(DType dtype, const AxisView& view, const Taps& taps, void* to,
                    const void* from) {
  const auto sum = dtype == DType::Float32 ? sumTaps<float> : sumTaps<double>;
  const int bytes = planeElementBytes(dtype);
  const Index count = taps.count, inRow = view.length * view.inner, outRow = count * view.inner;
  const auto outAt = [&](Index step) {
    return static_cast<std::byte*>(to) + static_cast<std::size_t>(step * outRow) * bytes;
  };
  const auto inAt = [&](Index step) {
    return static_cast<const std::byte*>(from) + static_cast<std::size_t>(step * inRow) * bytes;
  };
  const Int bothRows = Int{inRow} + outRow;
  const bool readsMuchOfRow = view.length / 8 <= count * taps.width;
  if (view.inner < 4 && view.outer >= 4 && bothRows <= kLongestTransposedRow && readsMuchOfRow) {
    const auto sumBlocks = [&](Index begin, Index end, std::byte* columns) {
      std::byte* const sums = columns + kTransposedRows * inRow * bytes;
      for (Index block = begin; block < end; ++block) {
        const Index top = block * kTransposedRows,
                    rows = std::min(kTransposedRows, view.outer - top);
        copyMatrix(bytes, inRow, rows, {columns, rows, 1}, {inAt(top), 1, inRow});
        sum(taps, 0, count, view.inner * rows, sums, columns);
        copyMatrix(bytes, rows, outRow, {outAt(top), outRow, 1}, {sums, 1, rows});
      }
    };
    return parallelFor<std::byte>(ceilDiv(view.outer, kTransposedRows),
                                  8.0 * bothRows + 8.0 * outRow * taps.width,
                                  kTransposedRows * bothRows * bytes, sumBlocks);
  }
  parallelFor(view.outer * count, (4 + 0.4 * view.inner) * taps.width, [&](Index begin, Index end) {
    for (Index step = begin / count; step * count < end; ++step) {
      sum(taps, std::max<Index>(begin - step * count, 0), std::min(end - step * count, count),
          view.inner, outAt(step), inAt(step));
    }
  });
}

}  // namespace argand::compute
