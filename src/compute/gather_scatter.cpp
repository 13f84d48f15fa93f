#include "compute/gather_scatter.h"

#include <algorithm>
#include <cstring>

#include "compute/copy.h"
#include "compute/copy_run.h"

namespace argand::compute {
namespace {

// A row with more terms than this is summed in double, since each float32 addition adds an error.
constexpr Index kMostFloatTerms = 32;

template <class T>
ARGAND_INLINE void addRow(T* to, const T* from, Index length) {
  Index i = 0;
  for (; i + simd::kLanes<T> <= length; i += simd::kLanes<T>)
    simd::store(to + i, simd::load(to + i) + simd::load(from + i));
  // The rest is added one by one. A vector would reach into the next row, and loading it would
  // stall until any recent store to that row had finished.
  simd::unrolled<simd::kLanes<T> - 1>([&](int k) {
    if (i + k < length) to[i + k] += from[i + k];
  });
}

/// An upper bound on the number of rows that are summed in double. Each has over kMostFloatTerms
/// terms, so their sums take far less memory than the terms do.
Index mostDoubleSums(DType dtype, Index rows, Index places) {
  return dtype == DType::Float32 ? std::min(rows, places / (kMostFloatTerms + 1)) : 0;
}

[[gnu::noinline]] void addWithoutDrift(Index rows, Index rowLength,
                                       std::span<const std::int32_t> places, float* __restrict to,
                                       const float* __restrict from, double* __restrict sums) {
  // A row's slot first counts its terms. It then becomes the index of the row's sum in `sums`, or
  // -1 if the row is summed in float32.
  auto* const slots = reinterpret_cast<std::int32_t*>(
      sums + mostDoubleSums(DType::Float32, rows, std::ssize(places)) * rowLength);
  std::fill_n(slots, rows, 0);
  for (const Index place : places) {
    if (place >= 0) ++slots[place];
  }
  std::int32_t doubleSums = 0;
  for (std::int32_t& slot : std::span(slots, rows))
    slot = slot > kMostFloatTerms ? doubleSums++ : -1;

  std::fill_n(sums, doubleSums * rowLength, 0.0);
  for (const Index place : places) {
    if (place >= 0 && slots[place] < 0) {
      addRow(to + place * rowLength, from, rowLength);
    } else if (place >= 0) {
      double* sum = &sums[slots[place] * rowLength];
      for (Index i = 0; i < rowLength; ++i) sum[i] += from[i];
    }
    from += rowLength;
  }
  for (Index row = 0; row < rows && doubleSums > 0; ++row) {
    for (Index i = 0; i < rowLength && slots[row] >= 0; ++i) {
      to[row * rowLength + i] += static_cast<float>(sums[slots[row] * rowLength + i]);
    }
  }
}

template <class V>
ARGAND_INLINE V combined(Combination how, V a, V b) {
  if (how == Combination::Add) return a + b;
  if (how == Combination::Multiply) return a * b;
  return simd::orNanOf(how == Combination::Maximum ? simd::max(a, b) : simd::min(a, b), b);
}

/// It is marked cold so that the compiler makes one loop, and not one for each combination.
template <class T>
[[gnu::cold, gnu::noinline]] void combineRows(Combination how, Index rowLength,
                                              std::span<const std::int32_t> places, T* to,
                                              const T* from) {
  for (const Index place : places) {
    T* const row = to + place * rowLength;
    Index i = 0;
    for (; i + simd::kLanes<T> <= rowLength; i += simd::kLanes<T>)
      simd::store(row + i, combined(how, simd::load(row + i), simd::load(from + i)));
    for (; i < rowLength; ++i) row[i] = combined(how, simd::splat(row[i]), simd::splat(from[i]))[0];
    from += rowLength;
  }
}

}  // namespace

void gatherRows(int elementBytes, const AxisView& view, const Picks& picks, void* to,
                const void* from) {
  withElementType(elementBytes, [&]<class T> {
    T* out = static_cast<T*>(to);
    const T* slice = static_cast<const T*>(from);
    const Index rowLength = view.inner, sliceLength = view.length * rowLength;
    std::span own(picks.rows, picks.each);
    for (Index done = 0; done < view.outer; done += picks.slicesPerBatch) {
      for (Index left = picks.slicesPerBatch; left > 0; --left, slice += sliceLength) {
        if (rowLength == 1) {
          for (const Index pick : own) *out++ = slice[pick];
          continue;
        }
        for (const Index pick : own) {
          copyRun(out, slice + pick * rowLength, rowLength);
          out += rowLength;
        }
      }
      own = {own.data() + own.size(), own.size()};
    }
  });
}

void scatterRows(int elementBytes, Index rowLength, std::span<const std::int32_t> places, void* to,
                 const void* from) {
  withElementType(elementBytes, [&]<class T> {
    const T* in = static_cast<const T*>(from);
    for (const Index place : places) {
      if (place >= 0) copyRun(static_cast<T*>(to) + place * rowLength, in, rowLength);
      in += rowLength;
    }
  });
}

void combineRowsAt(Combination how, DType dtype, Index rowLength,
                   std::span<const std::int32_t> places, void* to, const void* from) {
  dispatchNumber(dtype, [&]<class T> {
    combineRows(how, rowLength, places, static_cast<T*>(to), static_cast<const T*>(from));
  });
}

void writeBackground(int elementBytes, Index count, void* to, const void* from, bool isScalar) {
  const LoopNest::Loop loop{count, {1, isScalar ? 0 : 1}};
  if (count > 0) copyByLoops(elementBytes, std::span(&loop, count > 1 ? 1 : 0), to, from);
}

Int rowSumScratchBytes(DType dtype, Index rows, Index rowLength, Index places) {
  const Int sums = mostDoubleSums(dtype, rows, places);
  return sums == 0 ? 0 : sums * rowLength * Int{sizeof(double)} + rows * Int{sizeof(std::int32_t)};
}

void sumRowsAt(DType dtype, Index rows, Index rowLength, std::span<const std::int32_t> places,
               void* to, const void* from, void* scratch) {
  std::memset(to, 0, static_cast<std::size_t>(rows * rowLength) * planeElementBytes(dtype));
  if (mostDoubleSums(dtype, rows, std::ssize(places)) > 0) {
    return addWithoutDrift(rows, rowLength, places, static_cast<float*>(to),
                           static_cast<const float*>(from), static_cast<double*>(scratch));
  }
  dispatchNumber(dtype, [&]<class T> {
    const T* in = static_cast<const T*>(from);
    for (const Index place : places) {
      if (place >= 0) addRow(static_cast<T*>(to) + place * rowLength, in, rowLength);
      in += rowLength;
    }
  });
}

}  // namespace argand::compute
