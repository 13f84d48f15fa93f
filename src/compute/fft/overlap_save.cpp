#include "compute/fft/overlap_save.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "compute/fft/block_convolver.h"
#include "compute/magnitudes.h"
#include "compute/term_floors.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

// Near the subnormal numbers rounding errors stop shrinking, so norms and errors count as no less.
constexpr double kLeastNorm = 0x1p-1000;
constexpr double kLeastError = 0x1p-1050;

// Operands with norms between this and its inverse stay far from both ends of float32's range.
constexpr double kLargestSingleNorm = 0x1p40;

// The like of kTransformError in float32. The largest error that was measured, for pairs of tones,
// constants, steps, impulses, chirps and noise, is 0.68 of the bound that `errorOf` makes from it.
constexpr double kSingleTransformError = 0x1p-20;

// The errors that add up at random reach this many times their share of a block's bound.
constexpr double kScatter = 4;

/// Writes every output, once `finish(outputs, count)` has seen each plane of its block.
template <class T, class Finish>
void convolveUnchecked(const OverlapSave& problem, const Finish& finish) {
  BlockConvolver<T> blocks(problem);
  blocks.transformKernels(0, [](Index, T*, int planes, T*) { return planes; });
  blocks.forEach(blocks.count(), 0, [&](Index number, T* slots, T* scratch) {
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
template <class T>
ARGAND_INLINE Vec<T> largerPart(const T* re, const T* im, Index at) {
  return simd::max(simd::abs(simd::load(re + at)), simd::abs(simd::load(im + at)));
}

/// Clears the doubts of the outputs whose magnitude reaches `least`.
template <class T>
[[gnu::noinline]] void trustLarge(const T* re, const T* im, T least, Index count,
                                  std::uint8_t* doubts) {
  constexpr Index kRun = 16;
  for (Index first = 0; first < count; first += kRun) {
    if (first + kRun <= count) {
      simd::MaskOf<Vec<T>> hasSmall{};
      simd::unrolled<kRun / kLanes<T>>(
          [&](int v) { hasSmall |= largerPart(re, im, first + v * kLanes<T>) < least; });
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

/// Transforms in T the blocks that have doubts, and clears those that it can.
template <class T>
class CheckedConvolver {
 public:
  CheckedConvolver(const OverlapSave& problem, const Check& check)
      : problem_(problem), check_(check) {}

  /// Writes the outputs of the blocks that are not `done`, and marks those that need no better
  /// precision. No sum exceeds that of its terms' magnitudes, so an output that is large beside its
  /// block's error needs no probe.
  void convolve(std::uint8_t* done) {
    for (Index number = 0; number < blocks_.count(); ++number) {
      if (done[number] == 0) chosen_.push_back(number);
    }
    blocks_.transformKernels(planePitch(problem_.length), [&](Index row, T* slots, int planes,
                                                              T* scratch) {
      kernels_[row] = surveyOf(slots, planes, problem_.axis.taps);
      if constexpr (kIsSingle) {
        writeSizes(slots, planes, problem_.axis.taps, scratch);
        floors_.survey(row, scratch);
        for (int plane = 0; plane < planes; ++plane)
          kernels_[row].sum += sumOfMagnitudes(blocks_.planeOf(slots, plane), problem_.axis.taps);
      }
      return planes;
    });
    const Index room = planePitch(problem_.length) + floors_.scratchCount(problem_.length);
    blocks_.forEach(std::ssize(chosen_), room, [&](Index i, T* slots, T* scratch) {
      done[chosen_[i]] = convolveBlock(blocks_[chosen_[i]], slots, scratch);
    });
  }

  /// Settles what doubts it can, in the blocks that have more than a few outputs near one.
  void probe(Probe probe) {
    std::erase_if(chosen_, [&](Index number) {
      return std::isinf(errors_[number]) || nearDoubts(blocks_[number]) <= check_.few;
    });
    if (chosen_.empty()) return;
    blocks_.transformKernels(0, [&](Index, T* slots, int planes, T*) {
      replaceValues(probe, slots, planes);
      return 1;
    });
    blocks_.forEach(std::ssize(chosen_), 0, [&](Index i, T* slots, T* scratch) {
      const OutputBlock block = blocks_[chosen_[i]];
      blocks_.loadSamples(block, slots);
      replaceValues(probe, slots, planeCount(problem_.signals.dtype));
      const T* const sums = blocks_.convolve(block, slots, 1, 1, scratch);
      if (probe == Probe::Support) return settleZeros(block, sums);
      trustLarge<T>(sums, sums, errors_[block.number] / check_.tolerance, block.count,
                    check_.doubts + block.at);
    });
  }

 private:
  static constexpr bool kIsSingle = std::is_same_v<T, float>;

  /// Upper bounds on the magnitudes of an operand.
  struct Survey {
    double norm;  // 0 only if all values are
    double largest;
    double sum;       // only of a kernel, in float32
    bool isPositive;  // or 0; only in float32
  };

  [[nodiscard]] Survey surveyOf(T* slots, int planes, Index count) const {
    Survey survey{};
    for (int plane = 0; plane < planes; ++plane) {
      const auto [largest, norm] = magnitudesOf(blocks_.planeOf(slots, plane), count);
      survey.largest += largest;
      survey.norm += norm;
    }
    if (survey.norm != 0) survey.norm += kLeastNorm;
    if constexpr (kIsSingle) survey.isPositive = planes == 1 && !hasNegative(slots, count);
    return survey;
  }

  /// Infinite if an operand is not finite, or if a transform might leave the range of T.
  [[nodiscard]] double errorOf(const Survey& signal, const Survey& kernel) const {
    constexpr double kUnknown = std::numeric_limits<double>::infinity();
    const double length = problem_.length, size = signal.norm * kernel.norm;
    if (!std::isfinite((signal.norm * length) * (kernel.norm * length))) return kUnknown;
    if (signal.norm == 0 || kernel.norm == 0) return 0;
    if (!kIsSingle) return size * kTransformError + kLeastError;
    const auto [lesser, greater] = std::minmax(signal.norm, kernel.norm);
    if (lesser < 1 / kLargestSingleNorm || greater > kLargestSingleNorm) return kUnknown;
    // Errors that add up in step are faint copies of the operands, so they cannot give more than
    // the largest sum of terms allows. The others spread over the whole block.
    const double spread = signal.largest * kernel.sum + kScatter * size / std::sqrt(length);
    return std::min(size, spread) * kSingleTransformError;
  }

  /// Returns whether too few doubts are left for a better transform to pay.
  bool convolveBlock(const OutputBlock& block, T* slots, T* scratch) {
    std::uint8_t* const doubts = check_.doubts + block.at;
    const int planes = planeCount(problem_.signals.dtype);
    const Index row = block.row % problem_.kernels.count;
    blocks_.loadSamples(block, slots);
    const Survey signal = surveyOf(slots, planes, problem_.length);
    const double error = errors_[block.number] = errorOf(signal, kernels_[row]);
    if (error == 0) std::memset(doubts, 0, block.count);
    if (error == 0 || std::isinf(error)) {
      blocks_.writeZeros(block.at, block.count);
      return error == 0;
    }
    const T least = error / check_.tolerance;
    const double few = check_.fewInSingle;
    // Where terms may cancel, most outputs are too small to vouch for themselves in float32.
    const bool usesFloors = kIsSingle && !(signal.isPositive && kernels_[row].isPositive);
    if constexpr (kIsSingle) {
      if (planes == 2) writeSizes(slots, planes, problem_.length, scratch);
      const T* const samples = planes == 2 ? scratch : slots;
      if (hasLull(samples, block.count, least / kernels_[row].sum)) return false;
      if (usesFloors && !floors_.trust(row, samples, block.count, least, few, doubts,
                                       scratch + planePitch(problem_.length)))
        return false;
    }
    T* const outputs =
        blocks_.convolve(block, slots, planes, planeCount(problem_.kernels.dtype), scratch);
    blocks_.write(block, outputs);
    if (usesFloors) return true;
    trustLarge(outputs, blocks_.planeOf(outputs, planeCount(problem_.dtype) - 1), least,
               block.count, doubts);
    return !kIsSingle || nearDoubts(block) <= few;
  }

  /// Whether one of a few outputs, away from the block's ends, meets only samples below `level`.
  [[nodiscard]] bool hasLull(const T* samples, Index count, T level) const {
    const Index taps = problem_.axis.taps;
    for (Index at = taps / 2; at < count - taps / 2; at += taps) {
      const auto isQuiet = [&](T sample) { return std::abs(sample) < level; };
      if (std::all_of(samples + at, samples + at + taps, isQuiet)) return true;
    }
    return false;
  }

  [[nodiscard]] Index nearDoubts(const OutputBlock& block) const {
    return countNearSet(check_.doubts + block.at, block.count);
  }

  void writeSizes(T* slots, int planes, Index count, T* sizes) const {
    const T* const im = blocks_.planeOf(slots, planes - 1);
    for (Index i = 0; i < count; i += kLanes<T>) simd::store(sizes + i, largerPart(slots, im, i));
  }

  void replaceValues(Probe probe, T* slots, int planes) const {
    const T* const im = blocks_.planeOf(slots, planes - 1);
    for (Index i = 0, end = problem_.length; i < end; i += kLanes<T>) {
      const Vec<T> size = largerPart(slots, im, i);
      simd::store(slots + i,
                  probe == Probe::Support ? (size > 0 ? simd::splat(T{1}) : size) : size);
    }
  }

  /// Writes zeros for the outputs that have no terms.
  void settleZeros(const OutputBlock& block, const T* terms) const {
    for (Index begin = 0, end = 0; begin < block.count; begin = ++end) {
      while (end < block.count && terms[end] < 0.5) ++end;
      if (end == begin) continue;
      std::memset(check_.doubts + block.at + begin, 0, end - begin);
      blocks_.writeZeros(block.at + begin, end - begin);
    }
  }

  const OverlapSave& problem_;
  const Check& check_;
  BlockConvolver<T> blocks_{problem_};
  TermFloors floors_{kIsSingle ? problem_.kernels.count : 0, problem_.axis.taps, check_.run};
  Array<Survey> kernels_{problem_.kernels.count};
  std::vector<Index> chosen_;
  Array<double> errors_{blocks_.count()};
};

}  // namespace

void convolveByFft(const OverlapSave& problem, Rounding rounding) {
  if (rounding == Rounding::None && !isDouble(problem.dtype))
    return convolveUnchecked<float>(problem, [](float*, Index) {});
  convolveUnchecked<double>(problem, [&](double* outputs, Index count) {
    // Adding 0 turns -0 into 0.
    for (Index i = 0; i < count && rounding == Rounding::ToWhole; i += kLanes<double>)
      simd::store(outputs + i, simd::rint(simd::load(outputs + i)) + 0.0);
  });
}

void convolveByCheckedFft(const OverlapSave& problem, const Check& check) {
  std::vector<std::uint8_t> done(problem.blockCount());
  if (check.triesSingle) CheckedConvolver<float>(problem, check).convolve(done.data());
  if (std::ranges::count(done, 0) == 0) return;
  // Double errs less than float32 everywhere, so the doubts that were cleared stay so.
  CheckedConvolver<double> convolver(problem, check);
  convolver.convolve(done.data());
  // Doubles have no digits to spare, so an output is often doubted only because its terms cancel.
  // In single precision, nearly all doubts are about silence.
  std::array probes{Probe::Support, Probe::Magnitudes};
  if (isDouble(problem.dtype)) std::swap(probes[0], probes[1]);
  for (const Probe probe : probes) convolver.probe(probe);
}

}  // namespace argand::compute
