#include "compute/fft/overlap_save.h"

#include <algorithm>
#include <cmath>

#include "compute/fft/block_convolver.h"
#include "compute/magnitudes.h"

namespace argand::compute {
namespace {

using simd::Doubles;

constexpr int kLanes = simd::kLanes<double>;

// Near the subnormal numbers rounding errors stop shrinking, so norms and errors count as no less.
constexpr double kLeastNorm = 0x1p-1000;
constexpr double kLeastError = 0x1p-1050;

/// Writes every output, once `finish(outputs, count)` has seen each plane of its block.
template <class T, class Finish>
void convolveUnchecked(const OverlapSave& problem, const Finish& finish) {
  BlockConvolver<T> blocks(problem);
  blocks.transformKernels([](Index, T*, int planes) { return planes; });
  blocks.forEach(blocks.count(), [&](Index number, T* slots, T* scratch) {
    const OutputBlock block = blocks[number];
    blocks.loadSamples(block, slots);
    T* const outputs = blocks.convolve(block, slots, planeCount(problem.signals.dtype),
                                       planeCount(problem.kernels.dtype), scratch);
    for (int plane = 0; plane < planeCount(problem.dtype); ++plane)
      finish(blocks.planeOf(outputs, plane), block.count);
    blocks.write(block, outputs);
  });
}

/// A lower bound on the magnitudes. For real values, both planes are the same.
ARGAND_INLINE Doubles largerPart(const double* re, const double* im, Index at) {
  return simd::max(simd::abs(simd::load(re + at)), simd::abs(simd::load(im + at)));
}

/// Clears the doubts of the outputs whose magnitude reaches `least`.
[[gnu::noinline]] void trustLarge(const double* re, const double* im, double least, Index count,
                                  std::uint8_t* doubts) {
  constexpr Index kRun = 16;
  for (Index first = 0; first < count; first += kRun) {
    if (first + kRun <= count) {
      simd::MaskOf<Doubles> hasSmall{};
      simd::unrolled<kRun / kLanes>(
          [&](int v) { hasSmall |= largerPart(re, im, first + v * kLanes) < least; });
      if (!simd::any(hasSmall)) [[likely]] {
        simd::store(doubts + first, simd::Bools{});
        continue;
      }
    }
    for (Index i = first; i < std::min(first + kRun, count); ++i)
      doubts[i] &= largerPart(re, im, i)[0] < least;
  }
}

/// What is convolved, in place of the values, to learn more about a doubtful output.
enum class Probe : std::uint8_t {
  Magnitudes,  // gives its sum of |sample| |tap|
  Support,     // counts its terms that are not zero
};

class CheckedConvolver {
 public:
  CheckedConvolver(const OverlapSave& problem, double tolerance, std::uint8_t* doubts)
      : problem_(problem), tolerance_(tolerance), doubts_(doubts) {}

  /// Writes the outputs. No sum exceeds that of its terms' magnitudes, so an output that is large
  /// beside its block's error needs no probe.
  void convolve() {
    const Array<double> kernelNorms(problem_.kernels.count);
    blocks_.transformKernels([&](Index row, double* slots, int planes) {
      kernelNorms[row] = normOf(slots, planes, problem_.axis.taps);
      return planes;
    });
    const int signalPlanes = planeCount(problem_.signals.dtype);
    blocks_.forEach(blocks_.count(), [&](Index number, double* slots, double* scratch) {
      const OutputBlock block = blocks_[number];
      blocks_.loadSamples(block, slots);
      const double error = errorOf(normOf(slots, signalPlanes, problem_.length),
                                   kernelNorms[block.row % problem_.kernels.count]);
      errors_[number] = error;
      if (error == 0) std::memset(doubts_ + block.at, 0, block.count);
      if (error == 0 || std::isinf(error)) return blocks_.writeZeros(block.at, block.count);
      double* const outputs =
          blocks_.convolve(block, slots, signalPlanes, planeCount(problem_.kernels.dtype), scratch);
      blocks_.write(block, outputs);
      trustLarge(outputs, blocks_.planeOf(outputs, planeCount(problem_.dtype) - 1),
                 error / tolerance_, block.count, doubts_ + block.at);
    });
  }

  /// Settles what doubts it can, in the blocks that have more than `few` outputs near one.
  void probe(Probe probe, double few) {
    std::vector<Index> chosen;
    for (Index number = 0; number < blocks_.count(); ++number) {
      const OutputBlock block = blocks_[number];
      if (!std::isinf(errors_[number]) && countNearSet(doubts_ + block.at, block.count) > few)
        chosen.push_back(number);
    }
    if (chosen.empty()) return;
    blocks_.transformKernels([&](Index, double* slots, int planes) {
      replaceValues(probe, slots, planes);
      return 1;
    });
    blocks_.forEach(std::ssize(chosen), [&](Index i, double* slots, double* scratch) {
      const OutputBlock block = blocks_[chosen[i]];
      blocks_.loadSamples(block, slots);
      replaceValues(probe, slots, planeCount(problem_.signals.dtype));
      const double* const sums = blocks_.convolve(block, slots, 1, 1, scratch);
      if (probe == Probe::Support) return settleZeros(block, sums);
      trustLarge(sums, sums, errors_[block.number] / tolerance_, block.count, doubts_ + block.at);
    });
  }

 private:
  /// A bound that is 0 only if all values are.
  [[nodiscard]] double normOf(double* slots, int planes, Index count) const {
    double norm = 0;
    for (int plane = 0; plane < planes; ++plane)
      norm += magnitudesOf(blocks_.planeOf(slots, plane), count).norm;
    return norm == 0 ? 0 : norm + kLeastNorm;
  }

  /// Infinite if an operand is not finite, or if a transform might overflow.
  [[nodiscard]] double errorOf(double signalNorm, double kernelNorm) const {
    if (!std::isfinite((signalNorm * problem_.length) * (kernelNorm * problem_.length)))
      return std::numeric_limits<double>::infinity();
    if (signalNorm == 0 || kernelNorm == 0) return 0;
    return signalNorm * kernelNorm * kTransformError + kLeastError;
  }

  void replaceValues(Probe probe, double* slots, int planes) const {
    const double* const im = blocks_.planeOf(slots, planes - 1);
    for (Index i = 0, end = problem_.length; i < end; i += kLanes) {
      const Doubles size = largerPart(slots, im, i);
      simd::store(slots + i, probe == Probe::Support ? (size > 0 ? simd::splat(1.0) : size) : size);
    }
  }

  /// Writes zeros for the outputs that have no terms.
  void settleZeros(const OutputBlock& block, const double* terms) const {
    for (Index begin = 0, end = 0; begin < block.count; begin = ++end) {
      while (end < block.count && terms[end] < 0.5) ++end;
      if (end == begin) continue;
      std::memset(doubts_ + block.at + begin, 0, end - begin);
      blocks_.writeZeros(block.at + begin, end - begin);
    }
  }

  const OverlapSave& problem_;
  double tolerance_;
  std::uint8_t* doubts_;
  BlockConvolver<double> blocks_{problem_};
  Array<double> errors_{blocks_.count()};
};

}  // namespace

void convolveByFft(const OverlapSave& problem, Rounding rounding) {
  if (rounding == Rounding::None && !isDouble(problem.dtype))
    return convolveUnchecked<float>(problem, [](float*, Index) {});
  convolveUnchecked<double>(problem, [&](double* outputs, Index count) {
    // Adding 0 turns -0 into 0.
    for (Index i = 0; i < count && rounding == Rounding::ToWhole; i += kLanes)
      simd::store(outputs + i, simd::rint(simd::load(outputs + i)) + 0.0);
  });
}

void convolveByCheckedFft(const OverlapSave& problem, double tolerance, double few,
                          std::uint8_t* doubts) {
  CheckedConvolver convolver(problem, tolerance, doubts);
  convolver.convolve();
  // Doubles have no digits to spare, so an output is often doubted only because its terms cancel.
  // In single precision, nearly all doubts are about silence.
  std::array probes{Probe::Support, Probe::Magnitudes};
  if (isDouble(problem.dtype)) std::swap(probes[0], probes[1]);
  for (const Probe probe : probes) convolver.probe(probe, few);
}

}  // namespace argand::compute
