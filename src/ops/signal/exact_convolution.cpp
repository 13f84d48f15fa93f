#include "ops/signal/exact_convolution.h"

#include <algorithm>
#include <cmath>

#include "compute/long_multiplication.h"
#include "compute/magnitudes.h"
#include "ops/signal/flat_convolution.h"

namespace argand::ops {
namespace {

using compute::Digits, compute::Magnitudes, compute::WholeOperand;

// Up to this product of the operands' norms, float32 holds every partial sum. The norms are
// rounded, so half of its range of whole numbers is left spare.
constexpr double kLargestSingleSize = 0x1p23;

// Up to this product, a transform's outputs round to the exact sums. It also leaves room to add
// several sums.
constexpr double kLargestExactSize = 0.25 / compute::kTransformError;

// Digits are convolved in pieces of about this many outputs, or blocks of the FFT, which keeps the
// scratch small.
constexpr Index kOutputsPerPiece = 1 << 14, kBlocksPerPiece = 4;

/// Without its pointers.
WholeOperand operandOf(const Tensor& x) { return {x.dtype(), x.size(), {}}; }

WholeOperand inputOf(const WholeOperand& x, const Memory& memory, int position) {
  return {x.dtype, x.count, memory.planesOfInput(position)};
}

/// Bounds for an operand, if it is whole.
std::optional<Magnitudes> magnitudesIfWhole(const WholeOperand& x) {
  Magnitudes total{};
  for (int plane = 0; plane < planeCount(x.dtype); ++plane) {
    const bool isWhole = dispatchFloat(realOf(x.dtype), [&]<class T> {
      const auto* values = static_cast<const T*>(x.planes[plane]);
      if (!compute::isWhole(values, x.count)) return false;
      const auto [largest, norm] = compute::magnitudesOf(values, x.count);
      total = {total.largest + largest, total.norm + norm};
      return largest <= kLargestWhole;
    });
    if (!isWhole) return {};
  }
  return total;
}

/// What the exact sums of two whole operands take.
struct Demand {
  bool needsDouble;
  Digits digits;

  [[nodiscard]] bool needsDigits() const { return digits.ofSignal + digits.ofKernel > 2; }
};

int digitCount(double largest, double base) {
  int count = 1;
  for (; largest > base / 2; largest = std::round(largest / base)) ++count;
  return count;
}

/// Nothing, unless both operands are whole. `samples` and `taps` of them are summed together.
std::optional<Demand> demandOf(const WholeOperand& signals, const WholeOperand& kernels,
                               double samples, double taps) {
  const auto kernel = magnitudesIfWhole(kernels);
  const auto signal = kernel ? magnitudesIfWhole(signals) : std::nullopt;
  if (!signal) return {};
  // This bounds the product of the norms of what is summed together, and so any partial sum.
  const double size = std::min(signal->norm, signal->largest * std::sqrt(samples)) *
                      std::min(kernel->norm, kernel->largest * std::sqrt(taps));
  if (size <= kLargestExactSize) return Demand{size > kLargestSingleSize, {1, 1, 1}};
  const double base = std::ldexp(1, std::ilogb(kLargestExactSize / std::sqrt(samples * taps)) / 2);
  return Demand{true, {base, digitCount(signal->largest, base), digitCount(kernel->largest, base)}};
}

/// The `count` values of `x` from `first` on.
WholeOperand partOf(WholeOperand x, Index first, Index count) {
  for (const void*& plane : x.planes)
    plane = static_cast<const std::byte*>(plane) + Int{first} * planeElementBytes(x.dtype);
  x.count = count;
  return x;
}

/// A run whose inputs are the two operands and their digits.
class DigitSums {
 public:
  /// With `blocks`, the problem has one axis, and is done by rounded transforms.
  DigitSums(const Convolution& problem, const compute::OverlapSave* blocks, DType dtype)
      : axes_(problem.axes),
        signals_(operandOf(problem.signals)),
        kernels_(operandOf(problem.kernels)),
        dtype_(dtype),
        batch_(std::max(problem.signals.dim(0), problem.kernels.dim(0))),
        samples_(problem.signals.size() / problem.signals.dim(0)),
        taps_(problem.kernels.size() / problem.kernels.dim(0)),
        outputs_(elementCount(problem.shape()) / batch_) {
    Int lines = std::max(axes_[0].taps, kOutputsPerPiece / outputsPerLine());
    if (blocks != nullptr) {
      length_ = blocks->length;
      transforms_.emplace(blocksOf(axes_[0], nullptr, nullptr, nullptr),
                          compute::Rounding::ToWhole);
      const Int fresh = length_ - taps_ + 1;
      lines = std::max(kBlocksPerPiece * fresh, roundUp(lines, fresh));
    }
    linesPerPiece_ = std::min<Int>(lines, axes_[0].count);
  }

  [[nodiscard]] Plan plan() const {
    const Int lines = std::min<Int>(Int{linesPerPiece_} + axes_[0].taps - 1, axes_[0].samples);
    const Int doubles = compute::digitScratchCount(lines * samplesPerLine(), taps_,
                                                   Int{linesPerPiece_} * outputsPerLine());
    return {*this, transformBytes() + Int{sizeof(double)} * doubles,
            transforms_ ? transforms_->tableBytes() : 0};
  }

  void operator()(const Memory& memory) const {
    const WholeOperand signals = inputOf(signals_, memory, 0),
                       kernels = inputOf(kernels_, memory, 1);
    for (Index row = 0; row < batch_; ++row) {
      const WholeOperand signal =
          partOf(signals, signals.count > samples_ ? row * samples_ : 0, samples_);
      const WholeOperand kernel = partOf(kernels, kernels.count > taps_ ? row * taps_ : 0, taps_);
      for (Int line = 0; line < axes_[0].count; line += linesPerPiece_)
        writePiece(*memory.input<Digits>(2), signal, kernel, row, line, memory);
    }
  }

 private:
  // A line is all the values at one position of the first axis that is convolved.
  [[nodiscard]] Index samplesPerLine() const { return samples_ / axes_[0].samples; }
  [[nodiscard]] Index outputsPerLine() const { return outputs_ / axes_[0].count; }
  [[nodiscard]] std::size_t bytesOf(Index outputs) const {
    return static_cast<std::size_t>(outputs) * planeElementBytes(dtype_);
  }

  [[nodiscard]] Int transformBytes() const { return transforms_ ? transforms_->scratchBytes() : 0; }

  [[nodiscard]] compute::OverlapSave blocksOf(const compute::ConvolvedAxis& axis, const double* x,
                                              const double* h, double* out) const {
    return {axis, length_, compute::rowAt(x), compute::rowAt(h), DType::Float64, {out, out}};
  }

  void writePiece(const Digits& digits, const WholeOperand& signal, const WholeOperand& kernel,
                  Index row, Index line, const Memory& memory) const {
    const auto [samples, taps, first, count] = axes_[0];
    const Index lines = std::min(linesPerPiece_, count - line);
    const Index begin = std::max<Index>(first + line - taps + 1, 0);
    const Index end = std::min(first + line + lines, samples);
    std::array<compute::ConvolvedAxis, kMaxRank> all;
    const std::span axes(all.begin(), std::ranges::copy(axes_, all.begin()).out);
    axes[0] = {end - begin, taps, first + line - begin, lines};
    const auto convolve = [&](const double* x, const double* h, double* out) {
      if (transforms_) return transforms_->run(blocksOf(axes[0], x, h, out), memory.scratch);
      compute::convolveDirectly(axes, compute::rowAt(x), compute::rowAt(h), nullptr, out);
    };
    const std::size_t at = bytesOf(row * outputs_ + line * outputsPerLine());
    compute::convolveByDigits(
        digits, partOf(signal, begin * samplesPerLine(), (end - begin) * samplesPerLine()), kernel,
        std::ref(convolve), dtype_, lines * outputsPerLine(),
        {memory.output<std::byte>(0, 0) + at, memory.output<std::byte>(0, 1) + at},
        static_cast<double*>(memory.scratch) + transformBytes() / Int{sizeof(double)});
  }

  ConvolvedAxes axes_;
  WholeOperand signals_, kernels_;
  DType dtype_;
  Index batch_, samples_, taps_, outputs_, linesPerPiece_ = 0, length_ = 0;
  std::optional<compute::FftConvolver> transforms_;
};

}  // namespace

std::optional<WholeSurvey> surveyWholeNumbers(const Convolution& problem, bool usesFft) {
  const auto& [signals, kernels, axes] = problem;
  if (const Tensor& known = kernels.hasValues() ? kernels : signals; known.hasValues()) {
    const std::array planes{known.data<void>(), known.data<void>(known.planes() - 1)};
    if (!magnitudesIfWhole({known.dtype(), known.size(), planes})) return {};
  }
  const double taps = static_cast<double>(kernels.size()) / kernels.dim(0);
  const auto run = [x = operandOf(signals), h = operandOf(kernels), taps,
                    samples = usesFft ? BlockLayout(axes).length : taps,
                    sumsInDouble = usesFft || isDouble(problem.dtype())](const Memory& memory) {
    const auto demand = demandOf(inputOf(x, memory, 0), inputOf(h, memory, 1), samples, taps);
    *memory.output<bool>(0) = demand.has_value();
    *memory.output<bool>(1) =
        demand && (sumsInDouble ? demand->needsDigits() : demand->needsDouble);
    *memory.output<Digits>(2) = demand ? demand->digits : Digits{};
  };
  constexpr Int kDoublesOfDigits = sizeof(Digits) / sizeof(double);
  const Tensors found = applyPlanForMany(
      {signals, kernels},
      {{DType::Bool, {}}, {DType::Bool, {}}, {DType::Float64, {kDoublesOfDigits}}}, {run});
  return WholeSurvey{found[0], found[1], found[2]};
}

Tensor convolveByDigits(const Convolution& problem, bool usesFft, const Tensor& digits,
                        DType dtype) {
  const auto sumsOf = [&](const Convolution& given, const compute::OverlapSave* blocks) {
    return applyPlan({given.signals, given.kernels, digits}, {dtype, given.shape()},
                     DigitSums(given, blocks, dtype).plan());
  };
  if (!usesFft) return sumsOf(problem, nullptr);
  const FlatConvolution blocks(problem);
  return blocks.outputsIn(sumsOf(blocks.flat, &blocks.problem));
}

}  // namespace argand::ops
