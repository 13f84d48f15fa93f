#include "compute/small_product.h"

#include <algorithm>
#include <array>

#include "compute/epilogue_stage.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::unrolled, simd::Vec;

constexpr int kRows = 4;

template <class T>
using Sums = std::array<Vec<T>, kRows>;

/// Stores any number of rows of `count` sums, or adds them to the output.
template <class T>
[[gnu::noinline]] void storeSums(const Product<T>& product, Index place, Index rows, Index count,
                                 const Sums<T>& sums) {
  for (Index r = 0; r < rows; ++r, place += product.packing.columns) {
    Vec<T> sum = sums[r];
    if (product.epilogue.accumulates) sum += simd::loadUpTo(product.out + place, count);
    simd::storeUpTo(product.out + place, sum, count);
  }
}

}  // namespace

template <class T>
void multiplySmall(const Product<T>& product, Index rightStride, Index firstRow, Index rowCount) {
  const Epilogue& epilogue = product.epilogue;
  const Index columns = product.packing.columns, end = firstRow + rowCount;
  // A whole vector may be stored for a shorter row if it spills only into rows that are yet to
  // come.
  const Index storesWholeBelow =
      columns % kLanes<T> == 0 ? end : (columns < kLanes<T> ? end - 3 : 0);
  const T* const left = product.left;
  const Index* const offsets = product.rowOffsets.data();
  const auto runs = product.runs;
  const EpilogueStage* const stage = epilogue.firstStage();
  const bool accumulates = epilogue.accumulates;
  for (Index column = 0; column < columns; column += kLanes<T>) {
    const T* const firstWeights = product.packed + column;
    T* const out = product.out + column;
    for (Index row = firstRow; row < end; row += kRows) {
      Sums<T> sums{};
      std::array<const T*, kRows> rows;
      unrolled<kRows>([&](int r) { rows[r] = left + offsets[std::min(row + r, end - 1)]; });
      const T* weights = firstWeights;
      for (const LeftLayout::Run& run : runs) {
        for (Index k = run.offset, last = k + run.length; k != last; ++k, weights += rightStride) {
          const Vec<T> weight = simd::load(weights);
          unrolled<kRows>(
              [&](int r) { sums[r] = simd::madd(simd::splat(rows[r][k]), weight, sums[r]); });
        }
      }
      if constexpr (std::same_as<T, float>) {
        const auto residualOf = [&](int r) {
          return epilogue.residual + std::min(row + r, end - 1) * columns + column;
        };
        applyStage<1>(stage, column, residualOf, sums);
      }
      if (!accumulates && row + kRows <= storesWholeBelow) {
        unrolled<kRows>([&](int r) { simd::store(out + (row + r) * columns, sums[r]); });
      } else {
        const Sums<T> copy = sums;
        storeSums(product, row * columns + column, std::min<Index>(kRows, end - row),
                  columns - column, copy);
      }
    }
  }
  if constexpr (std::same_as<T, float>) {
    const Index offset = firstRow * columns;
    if (!epilogue.isOnlySum())
      epilogue.from(offset).finish(product.out + offset, {rowCount, columns, 0, columns});
  }
}

template <class T>
[[gnu::noinline]] void multiplyTiny(const TinyProducts& batch, Batched<T> left, Batched<T> right,
                                    T* out) {
  const auto [count, rows, depth, columns, isRightTransposed, accumulates] = batch;
  std::array<T, (TinyProducts::kMostElements + 1) * kLanes<T>> inOrder{};
  for (Index i = 0; i < count; ++i, left.data += left.stride, right.data += right.stride) {
    for (Index column = 0; isRightTransposed && column < columns; ++column) {
      for (Index k = 0; k < depth; ++k)
        inOrder[k * columns + column] = right.data[column * depth + k];
    }
    // Two rows at a time. An odd last one is done twice.
    for (Index row = 0; row < rows; row += 2) {
      const Index apart = row + 1 < rows ? 1 : 0;
      const T *factors = left.data + row * depth,
              *weights = isRightTransposed ? inOrder.data() : right.data;
      Vec<T> first{}, second{};
      for (const T* end = factors + depth; factors != end; ++factors, weights += columns) {
        first = simd::madd(simd::splat(factors[0]), simd::load(weights), first);
        second = simd::madd(simd::splat(factors[apart * depth]), simd::load(weights), second);
      }
      T* const next = out + apart * columns;
      if (accumulates) {
        first += simd::loadUpTo(out, columns);
        second += simd::loadUpTo(next, columns);
      }
      simd::storeUpTo(out, first, columns);
      simd::storeUpTo(next, second, columns);
      out = next + columns;
    }
  }
}

template void multiplyTiny(const TinyProducts&, Batched<float>, Batched<float>, float*);
template void multiplyTiny(const TinyProducts&, Batched<double>, Batched<double>, double*);
template void multiplySmall(const Product<float>&, Index, Index, Index);
template void multiplySmall(const Product<double>&, Index, Index, Index);

}  // namespace argand::compute
