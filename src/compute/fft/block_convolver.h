#pragma once

#include <algorithm>
#include <cstring>

#include "compute/convert.h"
#include "compute/fft/overlap_save.h"
#include "compute/fft/plans.h"
#include "core/parallel.h"

namespace argand::compute {

/// The `count` outputs of one row, from `first` on, that one transform gives. `number` is the
/// block's index among all blocks, and `at` is the offset of its outputs in the result.
struct OutputBlock {
  Index number, row, first, count, at;
};

/// The steps of overlap-save, computed in T. The real and imaginary planes are transformed as
/// separate real signals. Each has a buffer, called a slot, that holds first its samples, then
/// their spectrum, and then its outputs.
template <class T>
class BlockConvolver {
 public:
  /// `fft` has the length of a block, and `kernelSpectra` has room for `spectraCount(problem)`
  /// values.
  BlockConvolver(const OverlapSave& problem, const RealFft<T>& fft, T* kernelSpectra)
      : problem_(problem), fft_(fft), kernelSpectra_(kernelSpectra) {}

  static Int spectraCount(const OverlapSave& problem) {
    return Int{problem.kernels.count} * planeCount(problem.kernels.dtype) * 2 *
           planePitch(problem.length / 2 + 1);
  }

  [[nodiscard]] Index count() const { return problem_.blockCount(); }

  [[nodiscard]] OutputBlock operator[](Index number) const {
    const Index row = number / perRow_, first = number % perRow_ * fresh_;
    return {number, row, first, std::min(fresh_, problem_.axis.count - first),
            row * problem_.axis.count + first};
  }

  /// Computes and keeps the spectrum of each kernel. `prepare(row, slots, planes, scratch)` is
  /// called first. It may change the kernel's values, and returns the number of planes to
  /// transform.
  template <class Prepare>
  void transformKernels(Index leastScratch, const Prepare& prepare) {
    const Rows& kernels = problem_.kernels;
    forEach(kernels.count, leastScratch, [&](Index row, T*, T* scratch) {
      T* const slots = kernelSlots(row);
      load(kernels, row, problem_.axis.taps, 0, slots);
      forward(slots, prepare(row, slots, planeCount(kernels.dtype), scratch), scratch);
    });
  }

  /// Calls `body(i, slots, scratch)` for each i below `items`.
  template <class Body>
  void forEach(Index items, Index leastScratch, const Body& body) const {
    const Int room = Int{planeCount(problem_.dtype)} * slot_;
    parallelFor<T>(items, 2 * fft_.cycles(),
                   room + std::max<Int>(fft_.scratchCount(), leastScratch),
                   [&](Index begin, Index end, T* scratch) {
                     for (Index i = begin; i < end; ++i) body(i, scratch, scratch + room);
                   });
  }

  void loadSamples(const OutputBlock& block, T* slots) const {
    const ConvolvedAxis& axis = problem_.axis;
    load(problem_.signals, block.row, axis.samples, Int{axis.first} + block.first - (axis.taps - 1),
         slots);
  }

  /// Convolves the samples with the block's kernel, and returns the first plane's first output.
  [[gnu::noinline]] T* convolve(const OutputBlock& block, T* slots, int signalPlanes,
                                int kernelPlanes, T* scratch) const {
    forward(slots, signalPlanes, scratch);
    multiply(slots, signalPlanes, kernelSlots(block.row), kernelPlanes);
    for (int plane = 0; plane < std::max(signalPlanes, kernelPlanes); ++plane)
      fft_.inverse(spectrumIn(slots, plane), planeOf(slots, plane), T{1} / problem_.length,
                   scratch);
    return slots + problem_.axis.taps - 1;
  }

  void write(const OutputBlock& block, T* outputs) const {
    for (int plane = 0; plane < planeCount(problem_.dtype); ++plane) {
      convertOrCopy(block.count, realOf(problem_.dtype), resultAt(plane, block.at), dtypeOf<T>(),
                    planeOf(outputs, plane));
    }
  }

  void writeZeros(Index at, Index count) const {
    for (int plane = 0; plane < planeCount(problem_.dtype); ++plane)
      std::memset(resultAt(plane, at), 0, count * planeElementBytes(problem_.dtype));
  }

  [[nodiscard]] T* planeOf(T* slots, int plane) const { return slots + plane * slot_; }

 private:
  [[nodiscard]] void* resultAt(int plane, Index at) const {
    return static_cast<std::byte*>(problem_.out[plane]) +
           Int{at} * planeElementBytes(problem_.dtype);
  }

  [[nodiscard]] Planes<T> spectrumIn(T* slots, int plane) const {
    return planesAt(planeOf(slots, plane), bins_);
  }

  [[nodiscard]] T* kernelSlots(Index row) const {
    const Rows& kernels = problem_.kernels;
    return planeOf(kernelSpectra_, row % kernels.count * planeCount(kernels.dtype));
  }

  /// Loads one block of a row, starting at `first`. The row has `size` values, and counts as zero
  /// outside them.
  [[gnu::noinline]] void load(const Rows& rows, Index row, Index size, Int first, T* slots) const {
    const Index length = problem_.length, begin = std::clamp<Int>(-first, 0, length);
    const Index end = std::clamp<Int>(size - first, begin, length);
    const Int at = begin < end ? row % rows.count * size + first + begin : 0;
    for (int plane = 0; plane < planeCount(rows.dtype); ++plane) {
      T* const samples = planeOf(slots, plane);
      std::fill(samples, samples + begin, T{0});
      convertOrCopy(
          end - begin, dtypeOf<T>(), samples + begin, realOf(rows.dtype),
          static_cast<const std::byte*>(rows.planes[plane]) + at * planeElementBytes(rows.dtype));
      std::fill(samples + end, samples + length, T{0});
    }
  }

  void forward(T* slots, int planes, T* scratch) const {
    for (int plane = 0; plane < planes; ++plane)
      fft_.forward({planeOf(slots, plane), problem_.length, nullptr}, spectrumIn(slots, plane), 1,
                   scratch);
  }

  void multiply(T* signal, int signalPlanes, T* kernel, int kernelPlanes) const {
    const Planes<T> a = spectrumIn(signal, 0), b = spectrumIn(kernel, 0);
    const Index bins = bins_;
    if (signalPlanes + kernelPlanes == 2) {
      for (Index k = 0; k < bins; k += simd::kLanes<T>) a.store(k, a.load(k) * b.load(k));
      return;
    }
    const Planes<T> aImag = spectrumIn(signal, 1), bImag = spectrumIn(kernel, kernelPlanes - 1);
    for (Index k = 0; k < bins; k += simd::kLanes<T>) {
      const Point<T> x = a.load(k), xImag = signalPlanes == 2 ? aImag.load(k) : Point<T>{};
      const Point<T> h = b.load(k), hImag = kernelPlanes == 2 ? bImag.load(k) : Point<T>{};
      a.store(k, x * h - xImag * hImag);
      aImag.store(k, x * hImag + xImag * h);
    }
  }

  const OverlapSave& problem_;
  const RealFft<T>& fft_;
  T* kernelSpectra_;
  Index bins_ = problem_.length / 2 + 1, slot_ = 2 * planePitch(bins_);
  Index fresh_ = problem_.length - problem_.axis.taps + 1;
  Index perRow_ = ceilDiv(problem_.axis.count, fresh_);
};

}  // namespace argand::compute
