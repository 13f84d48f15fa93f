#include "compute/row_winograd.h"

#include "compute/winograd.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::Floats;
using Term = RowWinograd::Term;

// The method makes four sums, s0 to s3. The upper output row is s0 + s1 + s2, and the lower one is
// s1 - s2 - s3.
constexpr int kSums = 4;

constexpr std::array kGroupOfThree{
    Term{0, 0, 2, -1, 0, {1, 0, 0}},
    Term{1, 1, 2, 1, 0, {0.5, 0.5, 0.5}},
    Term{2, 2, 1, -1, 0, {0.5, -0.5, 0.5}},
    Term{3, 1, 3, -1, 0, {0, 0, 1}},
};
constexpr std::array kGroupOfTwo{
    Term{0, 0, 1, -1, 0, {1, 0, 0}},
    Term{1, 1, 1, 1, 0, {0.5, 0.5, 0}},
    Term{3, 1, 2, -1, 0, {0, 1, 0}},
};

constexpr Index kMostStripPixels = 96;
constexpr Index kMostFilterRows = 32;

/// Calls `visit` on each term of one of the sums.
template <class Visit>
void forEachTerm(Index filterRows, int sum, const Visit& visit) {
  for (Index top = 0; top < filterRows;) {
    const bool isThree = filterRows - top != 2 && filterRows - top != 4;
    for (const Term& term : isThree ? std::span<const Term>(kGroupOfThree) : kGroupOfTwo) {
      if (term.sum == sum)
        visit(Term{sum, top + term.first, top + term.second, term.sign, top, term.shares});
    }
    top += isThree ? 3 : 2;
  }
}

/// Writes whole vectors.
[[gnu::noinline]] void addScaled(const float* a, float factor, const float* b, Index count,
                                 float* to) {
  for (Index i = 0; i < count; i += 4)
    simd::store(to + i, simd::load(a + i) + factor * simd::load(b + i));
}

/// Writes `count` values of a row: `first` plus `sign` times the next two sums.
[[gnu::noinline]] void writeRow(const float* first, float sign, Index pitch, Index count,
                                float* out) {
  for (Index i = 0; i < count; i += 4) {
    const Floats others = simd::load(first + pitch + i) + simd::load(first + 2 * pitch + i);
    simd::storeUpTo(out + i, simd::load(first + i) + sign * others, count - i);
  }
}

}  // namespace

bool RowWinograd::suits(const Window& window, Index outputChannels) {
  const WindowAxis &height = window.height(), &width = window.width();
  const bool hasEverySum = height.filter == 3 || height.filter > 4;
  const bool applies = isWinogradAllowed() && window.depth().input == 1 && hasEverySum &&
                       height.filter <= kMostFilterRows && height.stride == 1 &&
                       height.dilation == 1 && width.dilation == 1;
  // Each value of the input, output or filter that is transformed must serve enough products.
  return applies && Int{width.filter} * outputChannels >= Int{32} * width.stride &&
         outputChannels >= 8 && Int{width.filter} * window.channels >= 32 && width.output >= 16 &&
         height.output >= 8;
}

Int RowWinograd::transformedCount(const Gemm& plain, Index filterRows) {
  Int terms = 0;
  for (int sum = 0; sum < kSums; ++sum) forEachTerm(filterRows, sum, [&](const Term&) { ++terms; });
  return plain.packedBytes() / Int{sizeof(float)} / filterRows * terms;
}

/// A sum's matrix is the mixed filter rows of its terms, one below the other.
void RowWinograd::transformFilter(const Gemm& plain, Index filterRows, const float* filter,
                                  float* transformed) {
  const Index rowSize = plain.depth() / filterRows * kFloatPanel;
  for (int sum = 0; sum < kSums; ++sum) {
    for (Index column = 0; column < plain.columns(); column += kFloatPanel) {
      const float* const panel = filter + column * plain.depth();
      forEachTerm(filterRows, sum, [&](const Term& term) {
        std::fill_n(transformed, rowSize, 0.0F);
        for (Index k = 0; k < 3; ++k) {
          if (term.shares[k] != 0)
            addScaled(transformed, term.shares[k], panel + (term.top + k) * rowSize, rowSize,
                      transformed);
        }
        transformed += rowSize;
      });
    }
  }
}

RowWinograd::RowWinograd(const Window& window, Index outputChannels)
    : window_(window),
      rowDepth_(window.width().filter * window.channels),
      strip_(roundUp(
          ceilDiv(window.width().output, ceilDiv(window.width().output, kMostStripPixels)), 4)),
      patches_({strip_}, {Int{window.width().stride} * window.channels}, {window.height().filter},
               {Int{window.width().input} * window.channels}, rowDepth_),
      plain_(GemmProblem::ofConvolution(patches_, outputChannels)) {
  const WindowAxis& width = window.width();
  const Index step = width.stride * window.channels;
  // The rows have a little more room than they need, so that they share no cache sets.
  mixedPitch_ = roundUp((std::min(strip_, width.output) - 1) * step + rowDepth_, 16) + 16;
  sumPitch_ = roundUp(strip_ * outputChannels, 16) + 16;
  for (int sum = 0; sum < kSums; ++sum) {
    forEachTerm(window.height().filter, sum, [&](const Term& term) { terms_.push_back(term); });
    LeftLayout left({strip_}, {step}, {std::ranges::count(terms_, sum, &Term::sum)}, {mixedPitch_},
                    rowDepth_);
    const Gemm product(GemmProblem::ofConvolution(left, outputChannels));
    products_.emplace_back(std::move(left), product);
  }
}

void RowWinograd::multiply(const float* in, Index count, const float* weights, float* mixed,
                           float* sums) const {
  const Index rowLength = window_.width().input * window_.channels;
  const Index length = (count - 1) * window_.width().stride * window_.channels + rowDepth_;
  auto term = terms_.begin();
  for (int sum = 0; sum < kSums; ++sum) {
    for (float* to = mixed; term != terms_.end() && term->sum == sum; ++term, to += mixedPitch_)
      addScaled(in + term->first * rowLength, term->sign, in + term->second * rowLength, length,
                to);
    const auto& [left, product] = products_[sum];
    product.run(
        {mixed, left.rowOffsets().first(count), left.runs(), weights, sums + sum * sumPitch_});
    weights += product.packedBytes() / Int{sizeof(float)};
  }
}

void RowWinograd::convolve(const float* transformed, WinogradCheck& check) const {
  const WinogradCheck::Convolution& job = check.convolution();
  const WindowAxis &height = window_.height(), &width = window_.width();
  const Index pairs = ceilDiv(height.output, 2), strips = ceilDiv(width.output, strip_);
  const Index channels = job.channels;
  bool isPlain = false;
  const auto doStrip = [&](Index item, float* sums) {
    if (!isPlain && check.hasGivenUp()) return;
    const Index image = item / strips / pairs, pair = item / strips % pairs;
    // An odd last row is the lower one of a pair that starts a row earlier.
    const Index top = std::min(2 * pair, height.output - 2), left = item % strips * strip_;
    const Index count = std::min(strip_, width.output - left);
    const Index corner = (image * height.input + top) * width.input + left * width.stride;
    const float* const in = job.in + corner * window_.channels;
    if (!isPlain) multiply(in, count, transformed, sums + kSums * sumPitch_, sums);
    for (Index row = 2 * pair - top; row < 2; ++row) {
      const Index offset = ((image * height.output + top + row) * width.output + left) * channels;
      if (isPlain) {
        plain_.run({in + row * width.input * window_.channels, patches_.rowOffsets().first(count),
                    patches_.runs(), job.filter, job.out + offset, job.epilogue.from(offset)});
      } else {
        writeRow(sums + row * sumPitch_, row == 0 ? 1 : -1, sumPitch_, count * channels,
                 job.out + offset);
        check.finish(image, top + row, left, count);
      }
    }
  };
  const auto doAllStrips = [&] {
    const double cycles = 0.15 * static_cast<double>(terms_.size()) * rowDepth_ * strip_ * channels;
    parallelFor<float>(window_.batch * pairs * strips, cycles,
                       Int{kSums} * sumPitch_ + Int{mixedPitch_} * ceilDiv(height.filter, 2),
                       [&](Index begin, Index end, float* scratch) {
                         for (Index item = begin; item < end; ++item) doStrip(item, scratch);
                       });
  };
  doAllStrips();
  isPlain = check.hasGivenUp();
  if (isPlain) doAllStrips();
}

}  // namespace argand::compute
