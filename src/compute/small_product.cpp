#include <algorithm>
#include <array>

#include "compute/epilogue_stage.h"
#include "compute/micro_kernel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::unrolled, simd::Vec;

constexpr int kRows = 4;

template <class T>
using Sums = std::array<Vec<T>, kRows>;

/// Stores any number of rows of `count` sums, or adds them to the output.
template <class T>
[[gnu::noinline]] void storeSums(T* out, Index stride, Index rows, Index count, bool accumulates,
                                 const Sums<T>& sums) {
  for (Index r = 0; r < rows; ++r, out += stride) {
    Vec<T> sum = sums[r];
    if (accumulates) sum += simd::loadUpTo(out, count);
    simd::storeUpTo(out, sum, count);
  }
}

}  // namespace

template <class T>
void multiplySmall(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  const Epilogue& epilogue = operands.epilogue;
  const Index columns = gemm.columns(), firstRow = block.firstRow, end = firstRow + block.rows;
  const Index rightStride = gemm.packing() == Packing::Panels ? 2 * kLanes<T> : columns;
  // A whole vector may be stored for a shorter row, if it spills only into rows that are written
  // later.
  const Index storesWholeBelow =
      columns % kLanes<T> == 0 ? end : (columns < kLanes<T> ? end - 3 : 0);
  const T* const left = static_cast<const T*>(operands.left);
  const Index* const offsets = operands.rowOffsets.data();
  const auto runs = operands.runs;
  const EpilogueStage* const stage = epilogue.firstStage();
  const bool accumulates = epilogue.accumulates;
  for (Index column = 0; column < columns; column += kLanes<T>) {
    const T* const firstWeights = static_cast<const T*>(operands.weights) + column;
    T* const out = static_cast<T*>(operands.out) + column;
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
        storeSums(out + row * columns, columns, std::min<Index>(kRows, end - row), columns - column,
                  accumulates, copy);
      }
    }
  }
}

template <class T>
void multiplyTiny(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  const Index rows = std::ssize(operands.rowOffsets), depth = gemm.depth(),
              columns = gemm.columns();
  const Index first = block.firstRow / rows, count = block.rows / rows;
  const Index leftStep = operands.batch.leftStep, rightStep = operands.batch.weightStep;
  const bool isRightTransposed = gemm.isTransposed() && columns > 1;
  const bool accumulates = operands.epilogue.accumulates;
  const T* left = static_cast<const T*>(operands.left) + first * leftStep;
  const T* right = static_cast<const T*>(operands.weights) + first * rightStep;
  T* out = static_cast<T*>(operands.out) + block.firstRow * columns;
  std::array<T, (kMostTinyElements + 1) * kLanes<T>> inOrder{};
  for (Index i = 0; i < count; ++i, left += leftStep, right += rightStep) {
    for (Index column = 0; isRightTransposed && column < columns; ++column) {
      for (Index k = 0; k < depth; ++k) inOrder[k * columns + column] = right[column * depth + k];
    }
    // It takes two rows at a time, and does an odd last one twice.
    for (Index row = 0; row < rows; row += 2) {
      const Index apart = row + 1 < rows ? 1 : 0;
      const T *factors = left + row * depth, *weights = isRightTransposed ? inOrder.data() : right;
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

template void multiplySmall<float>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplySmall<double>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyTiny<float>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyTiny<double>(const Gemm&, const GemmOperands&, const GemmBlock&);

}  // namespace argand::compute
