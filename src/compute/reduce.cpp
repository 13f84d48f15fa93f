#include "compute/reduce.h"

#include <algorithm>
#include <array>

#include "compute/copy.h"
#include "compute/reduce_run.h"
#include "core/block.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

constexpr Index kLeafRows = 64;
constexpr Index kStripBytes = 4096;

template <class Combine, class T>
struct Reducer {
  static constexpr T kIdentity = identityOf<Combine, T>();
  static constexpr Index kStep = kLanes<T>;
  static constexpr Index kStrip = kStripBytes / sizeof(T);
  static constexpr Combine combine{};

  /// Reduces `rows` rows of `width` elements to one. `total` has room for a whole last vector.
  [[gnu::noinline]] static void foldRows(const T* in, Index rows, Index stride, Index width,
                                         T* total) {
    if (rows > kLeafRows) {
      std::array<T, kStrip> second;
      const Index half = rows / 2;
      foldRows(in, half, stride, width, total);
      foldRows(in + half * stride, rows - half, stride, width, second.data());
      for (Index i = 0; i < width; i += kStep)
        simd::store(total + i, combine(simd::load(total + i), simd::load(&second[i])));
      return;
    }
    const Index odd = rows % 4;
    for (Index i = 0; i < width; i += kStep) {
      Vec<T> value = simd::splat(kIdentity);
      simd::unrolled<3>([&](int k) {
        if (k < odd) value = combine(value, simd::load(in + i + k * stride));
      });
      simd::store(total + i, value);
    }
    for (in += odd * stride; rows >= 4; rows -= 4, in += 4 * stride) {
      for (Index i = 0; i < width; i += kStep) {
        Vec<T> value = simd::load(in + i);
        simd::unrolled<3>(
            [&](int k) { value = combine(value, simd::load(in + i + (k + 1) * stride)); });
        simd::store(total + i, combine(simd::load(total + i), value));
      }
    }
  }

  [[gnu::noinline]] static T joinBlocks(const T* in, Index length, Index block) {
    if (length <= block) return reduceRun<Combine>(in, length);
    const Index half = ((length - 1) / block + 1) / 2 * block;
    return combine(simd::splat(joinBlocks(in, half, block)),
                   simd::splat(joinBlocks(in + half, length - half, block)))[0];
  }

  static void reduceRuns(const T* in, Index runs, Index length, Index block, T* out) {
    for (Index run = 0; run < runs; ++run, in += length)
      out[run] = length <= block ? reduceRun<Combine>(in, length) : joinBlocks(in, length, block);
  }
};

/// A Reducer's loops, without their type.
struct Loops {
  void (*foldRows)(const void* in, Index rows, Index stride, Index width, void* total);
  void (*reduceRuns)(const void* in, Index runs, Index length, Index block, void* out);
};

template <class Combine, class T>
constexpr Loops kLoops{[](const void* in, Index rows, Index stride, Index width, void* total) {
                         Reducer<Combine, T>::foldRows(static_cast<const T*>(in), rows, stride,
                                                       width, static_cast<T*>(total));
                       },
                       [](const void* in, Index runs, Index length, Index block, void* out) {
                         Reducer<Combine, T>::reduceRuns(static_cast<const T*>(in), runs, length,
                                                         block, static_cast<T*>(out));
                       }};

template <class T>
Loops loopsOf(Reduction kind) {
  if (kind == Reduction::Max) return kLoops<Maximum, T>;
  if (kind == Reduction::Min) return kLoops<Minimum, T>;
  if constexpr (std::same_as<T, std::uint8_t>) {
    refuse(DType::Bool);
  } else {
    return kind == Reduction::Sum ? kLoops<Add, T> : kLoops<Multiply, T>;
  }
}

// Shorter rows, and smaller slices, are rearranged so that each loop has many vectors to go over.
constexpr Index kNarrow = 16;
constexpr Index kTinySlice = 64;
constexpr Index kRowsJoined = 32;

struct Job {
  Loops loops;
  int bytes;
  AxisView view;
  const std::byte* in;
  std::byte* out;

  using Buffer = std::array<std::byte, 2 * kStripBytes + kReadSlack>;

  [[nodiscard]] std::size_t bytesOf(Index count) const {
    return static_cast<std::size_t>(count) * bytes;
  }
  [[nodiscard]] Index sliceSize() const { return view.length * view.inner; }
  [[nodiscard]] const std::byte* sliceAt(Index slice) const {
    return in + bytesOf(slice * sliceSize());
  }

  /// Transposes some slices, so that each is a column.
  void reduceTinySlices(Index first, Index count) const {
    alignas(16) Buffer columns, totals;
    copyMatrix(bytes, sliceSize(), count, {columns.data(), count, 1},
               {sliceAt(first), 1, sliceSize()});
    const Index width = view.inner * count;
    std::byte* const to = out + bytesOf(first * view.inner);
    const bool isInPlace = view.inner == 1 && bytesOf(count) % sizeof(simd::Floats) == 0;
    loops.foldRows(columns.data(), view.length, width, width, isInPlace ? to : totals.data());
    if (isInPlace) return;
    if (view.inner == 1) return copyMatrix(bytes, 1, count, {to, 0, 1}, {totals.data(), 0, 1});
    copyMatrix(bytes, count, view.inner, {to, view.inner, 1}, {totals.data(), 1, count});
  }

  void reduceStrip(Index slice, Index column, Index width) const {
    alignas(16) Buffer partial, total;
    const std::byte* from = sliceAt(slice) + bytesOf(column);
    Index rows = view.length;
    if (view.inner < kNarrow && rows >= 4 * kRowsJoined) {
      // It joins many short rows into each long one and reduces those. Then it reduces the parts of
      // that
      // result, together with the rows that were left over.
      const Index joined = kRowsJoined * width, whole = rows / kRowsJoined,
                  rest = rows % kRowsJoined;
      loops.foldRows(from, whole, joined, joined, partial.data());
      copyMatrix(bytes, 1, rest * width, {&partial[bytesOf(joined)], 0, 1},
                 {from + bytesOf(whole * joined), 0, 1});
      from = partial.data();
      rows = kRowsJoined + rest;
    }
    loops.foldRows(from, rows, view.inner, width, total.data());
    copyMatrix(bytes, 1, width, {out + bytesOf(slice * view.inner + column), 0, 1},
               {total.data(), 0, 1});
  }
};

}  // namespace

void reduce(Reduction kind, DType dtype, const AxisView& view, const void* in, void* out) {
  const Job job{dispatchReal(dtype, [&]<class T> { return loopsOf<T>(kind); }),
                planeElementBytes(dtype), view, static_cast<const std::byte*>(in),
                static_cast<std::byte*>(out)};
  if (view.outer == 0 || view.inner == 0) return;
  const Index strip = kStripBytes / job.bytes, size = job.sliceSize();
  const bool isTiny = view.inner == 1
                          ? size <= kTinySlice / 2
                          : size <= kTinySlice && view.inner < kNarrow && view.outer >= 8;
  if (size > 0 && isTiny) {
    const Index slices = 2 * strip / size / 16 * 16;
    return parallelFor(ceilDiv(view.outer, slices), 2.0 * strip, [&](Index begin, Index end) {
      for (Index first = begin * slices; begin < end; ++begin, first += slices)
        job.reduceTinySlices(first, std::min(slices, view.outer - first));
    });
  }
  const Index strips = ceilDiv(view.inner, strip);
  const double cycles = 0.4 * view.length * std::min(view.inner, strip) + 20;
  parallelFor(view.outer * strips, cycles, [&](Index begin, Index end) {
    if (view.inner == 1)
      return job.loops.reduceRuns(job.sliceAt(begin), end - begin, view.length, kReductionBlock,
                                  job.out + job.bytesOf(begin));
    for (Index item = begin; item < end; ++item) {
      const Index column = item % strips * strip;
      job.reduceStrip(item / strips, column, std::min(strip, view.inner - column));
    }
  });
}

void reduceByBlocks(Reduction kind, DType dtype, Index runs, Index length, Index block,
                    const void* in, void* out) {
  dispatchReal(dtype, [&]<class T> {
    return loopsOf<T>(kind);
  }).reduceRuns(in, runs, length, block, out);
}

}  // namespace argand::compute
