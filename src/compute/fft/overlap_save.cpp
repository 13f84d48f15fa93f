#include "compute/fft/overlap_save.h"

#include <algorithm>
#include <cmath>

#include "compute/fft/block_convolver.h"
#include "compute/magnitudes.h"
#include "compute/term_floors.h"
#include "core/scratch_layout.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

// Rounding errors stop shrinking near the subnormal numbers, so these are added to every norm and
// error bound that is not zero.
constexpr double kLeastNorm = 0x1p-1000;
constexpr double kLeastError = 0x1p-1050;

// Operands with norms between this and its inverse stay far from both ends of float32's range.
constexpr double kLargestSingleNorm = 0x1p40;

// The counterpart of kTransformError for float32. The largest error that was measured, for pairs of
// tones, constants, steps, impulses, chirps and noise, is 0.68 of the bound that `errorOf` gives.
constexpr double kSingleTransformError = 0x1p-20;

// Uncorrelated errors spread over a block. The worst output gets this many times its even share.
constexpr double kScatter = 4;

/// Writes every output. `finish(outputs, count)` may first change each plane of each block.
template <class T, class Finish>
void convolveUnchecked(const OverlapSave& problem, const RealFft<T>& fft, void* spectra,
                       const Finish& finish) {
  BlockConvolver<T> blocks(problem, fft, static_cast<T*>(spectra));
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

/// max(|re|, |im|), which is a lower bound on the magnitude. For real values, `im` is `re`.
template <class T>
ARGAND_INLINE Vec<T> largerPart(const T* re, const T* im, Index at) {
  return simd::max(simd::abs(simd::load(re + at)), simd::abs(simd::load(im + at)));
}

/// Marks as accurate the outputs whose magnitude is at least `least`, by clearing their `doubts`.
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

/// A probe is a second convolution, of something other than the values, that can show a doubtful
/// output to be accurate.
enum class Probe : std::uint8_t {
  Magnitudes,  // gives each output's sum of |sample| |tap|
  Support,     // counts each output's terms that are not zero
};

/// Upper bounds on the magnitudes of an operand.
struct Survey {
  double norm;  // 0 only if every value is 0
  double largest;
  double sum;       // set only for a kernel, in float32
  bool isPositive;  // no value is negative; set only in float32
};

/// What a checked convolution keeps in its scratch. Both precisions use it in turn.
struct CheckArrays {
  CheckArrays(ScratchLayout& layout, const OverlapSave& problem, const Check& check)
      : kernelSpectra(layout.take<double>(BlockConvolver<double>::spectraCount(problem))),
        kernels(layout.take<Survey>(problem.kernels.count)),
        errors(layout.take<double>(problem.blockCount())),
        chosen(layout.take<Index>(problem.blockCount())),
        done(layout.take<bool>(problem.blockCount())),
        floors(layout, check.inSingle ? problem.kernels.count : 0, problem.axis.taps, check.run) {}

  void* kernelSpectra;
  Survey* kernels;

  // These have room for each block.
  double* errors;
  Index* chosen;
  bool* done;

  TermFloors floors;
};

/// Convolves blocks in T, and clears the `doubts` of the outputs that it can show to be accurate.
template <class T>
class CheckedConvolver {
 public:
  CheckedConvolver(const OverlapSave& problem, const Check& check, const RealFft<T>& fft,
                   std::uint8_t* doubts, const CheckArrays& arrays)
      : problem_(problem),
        check_(check),
        doubts_(doubts),
        arrays_(arrays),
        blocks_(problem, fft, static_cast<T*>(arrays.kernelSpectra)) {}

  /// Writes the outputs of the blocks that are not `done`, and sets `done` for those that need no
  /// more precision. An output is at most the sum of its terms' magnitudes, so one that is large
  /// beside its block's error is accurate, and needs no probe.
  void convolve() {
    for (Index number = 0; number < blocks_.count(); ++number) {
      if (!arrays_.done[number]) arrays_.chosen[chosenCount_++] = number;
    }
    blocks_.transformKernels(
        planePitch(problem_.length), [&](Index row, T* slots, int planes, T* scratch) {
          arrays_.kernels[row] = surveyOf(slots, planes, problem_.axis.taps);
          if constexpr (kIsSingle) {
            writeSizes(slots, planes, problem_.axis.taps, scratch);
            arrays_.floors.survey(row, scratch);
            for (int plane = 0; plane < planes; ++plane)
              arrays_.kernels[row].sum +=
                  sumOfMagnitudes(blocks_.planeOf(slots, plane), problem_.axis.taps);
          }
          return planes;
        });
    const Index room = planePitch(problem_.length) + arrays_.floors.scratchCount(problem_.length);
    blocks_.forEach(chosenCount_, room, [&](Index i, T* slots, T* scratch) {
      const Index number = arrays_.chosen[i];
      arrays_.done[number] = convolveBlock(blocks_[number], slots, scratch);
    });
  }

  /// Runs a probe on the blocks that have more than `check.few` outputs in or near doubt.
  void probe(Probe probe) {
    const auto needsNoProbe = [&](Index number) {
      return std::isinf(arrays_.errors[number]) || nearDoubts(blocks_[number]) <= check_.few;
    };
    Index* const chosen = arrays_.chosen;
    chosenCount_ = std::remove_if(chosen, chosen + chosenCount_, needsNoProbe) - chosen;
    if (chosenCount_ == 0) return;
    blocks_.transformKernels(0, [&](Index, T* slots, int planes, T*) {
      replaceValues(probe, slots, planes);
      return 1;
    });
    blocks_.forEach(chosenCount_, 0, [&](Index i, T* slots, T* scratch) {
      const OutputBlock block = blocks_[chosen[i]];
      blocks_.loadSamples(block, slots);
      replaceValues(probe, slots, planeCount(problem_.signals.dtype));
      const T* const sums = blocks_.convolve(block, slots, 1, 1, scratch);
      if (probe == Probe::Support) return writeEmptySums(block, sums);
      trustLarge<T>(sums, sums, arrays_.errors[block.number] / check_.tolerance, block.count,
                    doubts_ + block.at);
    });
  }

 private:
  static constexpr bool kIsSingle = std::is_same_v<T, float>;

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

  /// A bound on the error of any output of a block. It is infinite if an operand is not finite, or
  /// if a transform might leave the range of T.
  [[nodiscard]] double errorOf(const Survey& signal, const Survey& kernel) const {
    constexpr double kUnknown = std::numeric_limits<double>::infinity();
    const double length = problem_.length, size = signal.norm * kernel.norm;
    if (!std::isfinite((signal.norm * length) * (kernel.norm * length))) return kUnknown;
    if (signal.norm == 0 || kernel.norm == 0) return 0;
    if (!kIsSingle) return size * kTransformError + kLeastError;
    const auto [lesser, greater] = std::minmax(signal.norm, kernel.norm);
    if (lesser < 1 / kLargestSingleNorm || greater > kLargestSingleNorm) return kUnknown;
    // Correlated errors act as faint copies of the operands, so the largest possible sum of terms
    // bounds them. Uncorrelated errors spread over the whole block.
    const double spread = signal.largest * kernel.sum + kScatter * size / std::sqrt(length);
    return std::min(size, spread) * kSingleTransformError;
  }

  /// Convolves and checks one block. Returns true if the block is finished, and false if it is
  /// worth transforming again in more precision.
  bool convolveBlock(const OutputBlock& block, T* slots, T* scratch) {
    std::uint8_t* const doubts = doubts_ + block.at;
    const int planes = planeCount(problem_.signals.dtype);
    const Index row = block.row % problem_.kernels.count;
    blocks_.loadSamples(block, slots);
    const Survey signal = surveyOf(slots, planes, problem_.length);
    const double error = arrays_.errors[block.number] = errorOf(signal, arrays_.kernels[row]);
    if (error == 0) std::memset(doubts, 0, block.count);
    if (error == 0 || std::isinf(error)) {
      blocks_.writeZeros(block.at, block.count);
      return error == 0;
    }
    const T least = error / check_.tolerance;
    const double few = check_.fewInSingle;
    // Where terms may cancel, most outputs are too small beside float32's error to show that they
    // are accurate. Lower bounds on their sums of |sample| |tap| are used instead.
    const bool usesFloors = kIsSingle && !(signal.isPositive && arrays_.kernels[row].isPositive);
    if constexpr (kIsSingle) {
      if (planes == 2) writeSizes(slots, planes, problem_.length, scratch);
      const T* const samples = planes == 2 ? scratch : slots;
      if (hasQuietStretch(samples, block.count, least / arrays_.kernels[row].sum)) return false;
      if (usesFloors && !arrays_.floors.trust(row, samples, block.count, least, few, doubts,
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

  /// Whether the block has a quiet stretch as long as the kernel, with every sample below `level`.
  /// It tries only a few places, away from the block's ends.
  [[nodiscard]] bool hasQuietStretch(const T* samples, Index count, T level) const {
    const Index taps = problem_.axis.taps;
    for (Index at = taps / 2; at < count - taps / 2; at += taps) {
      const auto isQuiet = [&](T sample) { return std::abs(sample) < level; };
      if (std::all_of(samples + at, samples + at + taps, isQuiet)) return true;
    }
    return false;
  }

  [[nodiscard]] Index nearDoubts(const OutputBlock& block) const {
    return countNearSet(doubts_ + block.at, block.count);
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
  void writeEmptySums(const OutputBlock& block, const T* terms) const {
    for (Index begin = 0, end = 0; begin < block.count; begin = ++end) {
      while (end < block.count && terms[end] < 0.5) ++end;
      if (end == begin) continue;
      std::memset(doubts_ + block.at + begin, 0, end - begin);
      blocks_.writeZeros(block.at + begin, end - begin);
    }
  }

  const OverlapSave& problem_;
  const Check& check_;
  std::uint8_t* doubts_;
  const CheckArrays& arrays_;
  BlockConvolver<T> blocks_;
  Index chosenCount_ = 0;
};

}  // namespace

FftConvolver::FftConvolver(const OverlapSave& problem, Rounding rounding) : rounding_(rounding) {
  if (rounding == Rounding::None && !isDouble(problem.dtype)) {
    single_ = planOf<RealFft, float>(problem.length);
  } else {
    double_ = planOf<RealFft, double>(problem.length);
  }
  scratchBytes_ =
      BlockConvolver<float>::spectraCount(problem) * Int(single_ ? sizeof(float) : sizeof(double));
  tableBytes_ = single_ ? single_->bytes() : double_->bytes();
}

void FftConvolver::run(const OverlapSave& problem, void* scratch) const {
  if (single_) return convolveUnchecked(problem, *single_, scratch, [](float*, Index) {});
  convolveUnchecked(problem, *double_, scratch, [&](double* outputs, Index count) {
    // Adding 0 turns -0 into 0.
    for (Index i = 0; i < count && rounding_ == Rounding::ToWhole; i += kLanes<double>)
      simd::store(outputs + i, simd::rint(simd::load(outputs + i)) + 0.0);
  });
}

Int checkedScratchBytes(const OverlapSave& problem, const Check& check) {
  ScratchLayout layout;
  [[maybe_unused]] const CheckArrays arrays(layout, problem, check);
  return layout.bytes();
}

void convolveByCheckedFft(const OverlapSave& problem, const Check& check, std::uint8_t* doubts,
                          void* scratch) {
  ScratchLayout layout(scratch);
  const CheckArrays arrays(layout, problem, check);
  const std::span done(arrays.done, problem.blockCount());
  std::ranges::fill(done, false);
  if (check.inSingle) CheckedConvolver(problem, check, *check.inSingle, doubts, arrays).convolve();
  if (std::ranges::count(done, false) == 0) return;
  // Double's error is always the smaller, so an output that float32 got right stays accurate.
  CheckedConvolver convolver(problem, check, *check.inDouble, doubts, arrays);
  convolver.convolve();
  // The probe that is likelier to help goes first. A float64 result has no spare digits, so it is
  // often in doubt only because its terms cancel. A float32 result is nearly always in doubt
  // because its samples are silent.
  std::array probes{Probe::Support, Probe::Magnitudes};
  if (isDouble(problem.dtype)) std::swap(probes[0], probes[1]);
  for (const Probe probe : probes) convolver.probe(probe);
}

}  // namespace argand::compute
