#include "compute/row_winograd.h"

#include "compute/winograd.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::Floats;
using Term = RowWinograd::Term;

// The upper output row is the sum of the first three, and the lower one the second less the last
// two.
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

std::vector<Term> termsOf(Index filterRows) {
  std::vector<Term> terms;
  for (int sum = 0; sum < kSums; ++sum) {
    for (Index top = 0; top < filterRows;) {
      const bool isThree = filterRows - top != 2 && filterRows - top != 4;
      for (const Term& term : isThree ? std::span<const Term>(kGroupOfThree) : kGroupOfTwo) {
        if (term.sum == sum)
          terms.push_back({sum, top + term.first, top + term.second, term.sign, top, term.shares});
      }
      top += isThree ? 3 : 2;
    }
  }
  return terms;
}

/// A sum's matrix is the mixed filter rows of its terms, one below the other.
Packing packingOf(int sum, const std::vector<Term>& terms, const Packing& row) {
  return {row.depth * static_cast<Index>(std::ranges::count(terms, sum, &Term::sum)), row.columns,
          false};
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
  // Enough products for each value of the input, the output and the filter that is transformed.
  return applies && Int{width.filter} * outputChannels >= Int{32} * width.stride &&
         outputChannels >= 8 && Int{width.filter} * window.channels >= 32 && width.output >= 16 &&
         height.output >= 8;
}

Int RowWinograd::weightCount(Index filterRows, const Packing& row) {
  return std::ssize(termsOf(filterRows)) * row.count<float>();
}

void RowWinograd::packWeights(Index filterRows, const Packing& row, const float* filter,
                              float* packed) {
  const std::vector<Term> terms = termsOf(filterRows);
  const Index rowSize = row.depth * row.columns;
  // With room for a whole last vector.
  const Array<float> mixed(Int{rowSize} * ceilDiv(filterRows, 2) + 4);
  for (int sum = 0; sum < kSums; ++sum) {
    std::ranges::fill(mixed, 0.0F);
    float* to = mixed.data();
    for (const Term& term : terms) {
      if (term.sum != sum) continue;
      std::fill_n(to, 4, 0.0F);
      for (Index k = 0; k < 3; ++k) {
        if (term.shares[k] != 0)
          addScaled(to, term.shares[k], filter + (term.top + k) * rowSize, rowSize, to);
      }
      to += rowSize;
    }
    const Packing packing = packingOf(sum, terms, row);
    pack<float>(packing, {mixed.data(), row.columns, 1}, packed);
    packed += packing.count<float>();
  }
}

RowWinograd::RowWinograd(const Window& window, Index outputChannels)
    : window_(window),
      row_{window.width().filter * window.channels, outputChannels, false},
      terms_(termsOf(window.height().filter)) {
  const WindowAxis& width = window.width();
  strip_ = roundUp(ceilDiv(width.output, ceilDiv(width.output, kMostStripPixels)), 4);
  const Index step = width.stride * window.channels;
  // A little more than they need, so that the rows share no cache sets.
  mixedPitch_ = roundUp((std::min(strip_, width.output) - 1) * step + row_.depth, 16) + 16;
  sumPitch_ = roundUp(strip_ * outputChannels, 16) + 16;
  for (int sum = 0; sum < kSums; ++sum) {
    layouts_.emplace_back(Shape{strip_}, Ints{step},
                          Shape{std::ranges::count(terms_, sum, &Term::sum)}, Ints{mixedPitch_},
                          row_.depth);
  }
}

void RowWinograd::multiply(const float* in, Index count, const float* weights, float* mixed,
                           float* sums) const {
  const Index rowLength = window_.width().input * window_.channels;
  const Index length = (count - 1) * window_.width().stride * window_.channels + row_.depth;
  auto term = terms_.begin();
  for (int sum = 0; sum < kSums; ++sum) {
    for (float* to = mixed; term != terms_.end() && term->sum == sum; ++term, to += mixedPitch_)
      addScaled(in + term->first * rowLength, term->sign, in + term->second * rowLength, length,
                to);
    const Packing packing = packingOf(sum, terms_, row_);
    const LeftLayout& left = layouts_[sum];
    gemm<float>({mixed,
                 left.rowOffsets().first(count),
                 left.runs(),
                 weights,
                 packing,
                 sums + sum * sumPitch_,
                 {}});
    weights += packing.count<float>();
  }
}

void RowWinograd::convolve(const float* in, const float* weights, WinogradCheck& check,
                           float* out) const {
  const WindowAxis &height = window_.height(), &width = window_.width();
  const Index pairs = ceilDiv(height.output, 2), strips = ceilDiv(width.output, strip_);
  const Index channels = row_.columns;
  const auto doStrip = [&](Index item, float* sums) {
    if (check.hasGivenUp()) return;
    const Index image = item / strips / pairs, pair = item / strips % pairs;
    // An odd last row is the lower one of a pair that starts a row earlier.
    const Index top = std::min(2 * pair, height.output - 2), left = item % strips * strip_;
    const Index count = std::min(strip_, width.output - left);
    const Index corner = (image * height.input + top) * width.input + left * width.stride;
    multiply(in + corner * window_.channels, count, weights, sums + kSums * sumPitch_, sums);
    for (Index row = 2 * pair - top; row < 2; ++row) {
      const Index offset = ((image * height.output + top + row) * width.output + left) * channels;
      writeRow(sums + row * sumPitch_, row == 0 ? 1 : -1, sumPitch_, count * channels,
               out + offset);
      check.finish(image, top + row, left, count);
    }
  };
  const double cycles = 0.15 * static_cast<double>(terms_.size()) * row_.depth * strip_ * channels;
  parallelFor<float>(window_.batch * pairs * strips, cycles,
                     Int{kSums} * sumPitch_ + Int{mixedPitch_} * ceilDiv(height.filter, 2),
                     [&](Index begin, Index end, float* scratch) {
                       for (Index item = begin; item < end; ++item) doStrip(item, scratch);
                     });
}

}  // namespace argand::compute
