#include "ops/signal/exact_convolution.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compute/long_multiplication.h"
#include "compute/magnitudes.h"
#include "ops/elementwise/cast.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

using compute::Digits, compute::Magnitudes, compute::WholeOperand;

// Up to this product of the operands' norms, float32 holds every partial sum. The norms are
// rounded, so half of its range of whole numbers is left spare.
constexpr double kLargestSingleSize = 0x1p23;

// Up to this product, a transform's outputs round to the exact sums. It also leaves room to add
// several sums.
constexpr double kLargestExactSize = 0.25 / compute::kTransformError;

// A program redoes about this many outputs at a time, which keeps its scratch small.
constexpr Index kOutputsPerPiece = 1 << 14;

WholeOperand operandOf(const Tensor& x) {
  return {x.dtype(), x.size(), {x.data<void>(), x.data<void>(x.planes() - 1)}};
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

/// The step that follows a program's direct sums, which are its input 2. It passes them on, unless
/// the operands, inputs 0 and 1, turn out to be whole numbers too large for them to be exact.
class ExactSums {
 public:
  explicit ExactSums(const Convolution& problem)
      : axes_(problem.axes),
        signals_{problem.signals.dtype(), problem.signals.size(), {}},
        kernels_{problem.kernels.dtype(), problem.kernels.size(), {}},
        dtype_(problem.dtype()),
        batch_(std::max(problem.signals.dim(0), problem.kernels.dim(0))),
        samples_(problem.signals.size() / problem.signals.dim(0)),
        taps_(problem.kernels.size() / problem.kernels.dim(0)),
        outputs_(elementCount(problem.shape()) / batch_),
        linesPerPiece_(std::min(axes_[0].count,
                                std::max(axes_[0].taps, kOutputsPerPiece / outputsPerLine()))) {}

  [[nodiscard]] Int scratchBytes() const {
    const Int lines = std::min<Int>(Int{linesPerPiece_} + axes_[0].taps - 1, axes_[0].samples);
    return Int{sizeof(double)} * compute::digitScratchCount(lines * samplesPerLine(), taps_,
                                                            Int{linesPerPiece_} * outputsPerLine());
  }

  void operator()(const Memory& memory) const {
    WholeOperand signals = signals_, kernels = kernels_;
    signals.planes = {memory.input(0, 0), memory.input(0, 1)};
    kernels.planes = {memory.input(1, 0), memory.input(1, 1)};
    const std::optional<Demand> demand = demandOf(signals, kernels, taps_, taps_);
    if (demand && (isDouble(dtype_) ? demand->needsDigits() : demand->needsDouble)) {
      for (Index row = 0; row < batch_; ++row) {
        const WholeOperand signal =
            partOf(signals, signals.count > samples_ ? row * samples_ : 0, samples_);
        const WholeOperand kernel = partOf(kernels, kernels.count > taps_ ? row * taps_ : 0, taps_);
        for (Int line = 0; line < axes_[0].count; line += linesPerPiece_)
          redoPiece(demand->digits, signal, kernel, row, line, memory);
      }
      return;
    }
    for (int plane = 0; plane < planeCount(dtype_); ++plane)
      std::memcpy(memory.output(0, plane), memory.input(2, plane), bytesOf(batch_ * outputs_));
  }

 private:
  // A line is all the values at one position of the first axis that is convolved.
  [[nodiscard]] Index samplesPerLine() const { return samples_ / axes_[0].samples; }
  [[nodiscard]] Index outputsPerLine() const { return outputs_ / axes_[0].count; }
  [[nodiscard]] std::size_t bytesOf(Index outputs) const {
    return static_cast<std::size_t>(outputs) * planeElementBytes(dtype_);
  }

  void redoPiece(const Digits& digits, const WholeOperand& signal, const WholeOperand& kernel,
                 Index row, Index line, const Memory& memory) const {
    const auto [samples, taps, first, count] = axes_[0];
    const Index lines = std::min(linesPerPiece_, count - line);
    const Index begin = std::max<Index>(first + line - taps + 1, 0);
    const Index end = std::min(first + line + lines, samples);
    std::array<compute::ConvolvedAxis, kMaxRank> all;
    const std::span axes(all.begin(), std::ranges::copy(axes_, all.begin()).out);
    axes[0] = {end - begin, taps, first + line - begin, lines};
    const auto convolve = [&axes](const double* x, const double* h, double* out) {
      compute::convolveDirectly<double>(1, axes, {x, 0}, {h, 0}, nullptr, out);
    };
    const std::size_t at = bytesOf(row * outputs_ + line * outputsPerLine());
    compute::convolveByDigits(
        digits, partOf(signal, begin * samplesPerLine(), (end - begin) * samplesPerLine()), kernel,
        convolve, dtype_, lines * outputsPerLine(),
        {memory.output<std::byte>(0, 0) + at, memory.output<std::byte>(0, 1) + at},
        static_cast<double*>(memory.scratch));
  }

  ConvolvedAxes axes_;
  WholeOperand signals_, kernels_;
  DType dtype_;
  Index batch_, samples_, taps_, outputs_, linesPerPiece_;
};

/// The same as `convolveExactly`, when an operand is a symbol.
OptionalTensor traceExactly(const Convolution& problem, bool usesFft) {
  for (const Tensor* operand : {&problem.kernels, &problem.signals}) {
    if (operand->hasValues() && !magnitudesIfWhole(operandOf(*operand))) return {};
  }
  // The precision of the transforms, and their number, would depend on the values.
  if (usesFft) throw UnknownValues();
  const ExactSums step(problem);
  return applyPlan({problem.signals, problem.kernels, problem.directly()},
                   {problem.dtype(), problem.shape()}, {step, step.scratchBytes()});
}

}  // namespace

OptionalTensor convolveExactly(const Convolution& problem, bool usesFft) {
  const auto& [signals, kernels, axes] = problem;
  if (!signals.hasValues() || !kernels.hasValues()) return traceExactly(problem, usesFft);
  const double taps = static_cast<double>(kernels.size()) / kernels.dim(0);
  const std::optional<Demand> demand = demandOf(operandOf(signals), operandOf(kernels),
                                                usesFft ? problem.blockLength() : taps, taps);
  if (!demand) return {};

  const auto convolved = [&](const Tensor& x, const Tensor& h) {
    const Convolution part{x, h, problem.axes};
    return usesFft ? part.byFft(compute::Rounding::ToWhole) : part.directly();
  };
  if (!demand->needsDouble) return convolved(signals, kernels);
  if (!demand->needsDigits())
    return convolved(widened(signals, DType::Float64), widened(kernels, DType::Float64));

  const auto convolveDigits = [&](const double* x, const double* h, double* out) {
    const auto shapedAs = [](const Tensor& like, const double* values) {
      const Buffer buffer = Buffer::borrow(const_cast<double*>(values));
      return Tensor::fromBuffers(DType::Float64, like.shape(), buffer, buffer);
    };
    const Tensor product = convolved(shapedAs(problem.signals, x), shapedAs(problem.kernels, h));
    std::copy_n(product.data<double>(), product.size(), out);
  };
  Tensor result = Tensor::allocate(promote(problem.dtype(), DType::Float64), problem.shape());
  const Array<double> scratch(
      compute::digitScratchCount(signals.size(), kernels.size(), result.size()));
  compute::convolveByDigits(demand->digits, operandOf(signals), operandOf(kernels), convolveDigits,
                            result.dtype(), result.size(),
                            {result.writable<void>(), result.writable<void>(result.planes() - 1)},
                            scratch.data());
  return result;
}

}  // namespace argand::ops
