#include "compute/split_winograd.h"

#include "compute/winograd.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::load;
using Term = SplitWinograd::Term;
using Groups = SplitWinograd::Groups;
using Sum = SplitWinograd::Sum;
using Sums = SplitWinograd::Sums;

constexpr int kSums = SplitWinograd::kSums;

constexpr std::array kTermsOfThree{
    Term{0, 2, -1, {1, 0, 0}},
    Term{1, 2, 1, {0.5, 0.5, 0.5}},
    Term{2, 1, -1, {0.5, -0.5, 0.5}},
    Term{1, 3, -1, {0, 0, 1}},
};
constexpr std::array kTermsOfTwo{
    Term{0, 1, -1, {1, 0, 0}},
    Term{1, 1, 1, {0.5, 0.5, 0}},
    Term{},
    Term{1, 2, -1, {0, 1, 0}},
};
constexpr Term kOnlyTerm{0, 0, 0, {1, 0, 0}};

constexpr Index kMostFilterRows = 32;

// Pairs of outputs start two taps apart, and groups three. So a pair shares its mixed inputs with
// every third pair, and those are kept in one plane, where each pair starts two slots further on.
constexpr Index kPlanes = 3;

/// The sums of an axis. A single tap has only the first.
[[gnu::noinline]] Sums sumsOf(Index taps) {
  Sums sums{};
  if (taps == 1) {
    sums[0][0] = {0, 1, 1, kOnlyTerm};
    return sums;
  }
  const Index twos = 2 * taps % 3, threes = (taps - 2 * twos) / 3;
  for (int i = 0; i < kSums; ++i) {
    sums[i] = {Groups{0, threes, 3, kTermsOfThree[i]},
               Groups{3 * threes, kTermsOfTwo[i].sign != 0 ? twos : 0, 2, kTermsOfTwo[i]}};
  }
  return sums;
}

Index termCountOf(const Sum& sum) { return sum[0].count + sum[1].count; }

/// The products for two outputs of a split axis, or for one output of a single tap.
Index termCountOf(Index taps) { return taps == 1 ? 1 : taps + ceilDiv(taps, 3); }

/// Calls `visit(tap, term)` for each group of a sum, with the group's first tap.
template <class Visit>
void forEachTerm(const Sum& sum, const Visit& visit) {
  for (Index i = 0; i < termCountOf(sum); ++i) {
    const bool isThree = i < sum[0].count;
    const Groups& groups = sum[isThree ? 0 : 1];
    visit(groups.start + (isThree ? i : i - sum[0].count) * groups.size, groups.term);
  }
}

/// Writes whole vectors.
[[gnu::noinline]] void addScaled(const float* a, float factor, const float* b, Index count,
                                 float* to) {
  const Floats factors = simd::splat(factor);
  for (Index i = 0; i < count; i += 4)
    simd::store(to + i, simd::madd(factors, load(b + i), load(a + i)));
}

/// Mixes the inputs of one group for `count` pairs of a plane. A tap has at least eight values.
[[gnu::noinline]] void mixTaps(const float* a, float sign, const float* b, Index depth, Index count,
                               float* to) {
  const Floats signs = simd::splat(sign);
  const auto mixEight = [&](Index i) {
    simd::store(to + i, simd::madd(signs, load(b + i), load(a + i)));
    simd::store(to + i + 4, simd::madd(signs, load(b + i + 4), load(a + i + 4)));
  };
  for (; count > 0; --count, a += 2 * kPlanes * depth, b += 2 * kPlanes * depth, to += 2 * depth) {
    for (Index i = 0; i < depth - 8; i += 8) mixEight(i);
    mixEight(depth - 8);
  }
}

/// Writes `count` values of a row: `first` plus `sign` times the next two sums.
[[gnu::noinline]] void joinDown(const float* first, float sign, Index pitch, Index count,
                                float* out) {
  for (Index i = 0; i < count; i += 4) {
    const Floats others = load(first + pitch + i) + load(first + 2 * pitch + i);
    simd::storeUpTo(out + i, load(first + i) + sign * others, count - i);
  }
}

/// Writes `count` pixels, of at least four channels, from the four sums of each pair of them.
[[gnu::noinline]] void joinAlong(const float* sums, Index pitch, Index channels, Index count,
                                 float* out) {
  for (; count > 0; count -= 2, sums += channels, out += 2 * channels) {
    for (Index next = 0; next < channels; next += 4) {
      const Index i = std::min(next, channels - 4);
      const Floats second = load(sums + pitch + i), third = load(sums + 2 * pitch + i);
      simd::store(out + i, load(sums + i) + (second + third));
      if (count > 1) simd::store(out + channels + i, second - (third + load(sums + 3 * pitch + i)));
    }
  }
}

/// The room for `count` floats, and a little more, so that neighbours share no cache sets.
Index pitchOf(Index count) { return roundUp(count, 16) + 16; }

/// Cuts a row into equal strips that fill the tiles of a product.
Index stripOf(Index width, SplitWinograd::Taps taps) {
  // Each plane of a strip has as many more slots as there are groups, so a wide filter needs longer
  // strips.
  const Index most = taps.columns > 8 ? 192 : 96;
  return roundUp(ceilDiv(width, ceilDiv(width, most)), taps.columns > 1 ? 8 : 4);
}

}  // namespace

struct SplitWinograd::Scratch {
  float *sumsDown, *sumsAlong;
  float* rows;    // the input rows, mixed for each term of one sum down the rows
  float* planes;  // for each of those rows and each size of group, mixed along the row too
};

std::optional<SplitWinograd::Taps> SplitWinograd::tapsFor(const Window& window,
                                                          Index outputChannels) {
  const WindowAxis &height = window.height(), &width = window.width();
  if (!isWinogradAllowed() || window.depth().input > 1 || height.filter > kMostFilterRows ||
      height.stride > 1 || height.dilation > 1 || width.dilation > 1 || outputChannels < 8 ||
      width.output < 16)
    return std::nullopt;
  // Each value of the input, output or filter that is transformed must serve enough products.
  const bool splitsRows = (height.filter == 3 || height.filter > 4) && height.output >= 8 &&
                          Int{width.filter} * outputChannels >= Int{32} * width.stride &&
                          Int{width.filter} * window.channels >= 32;
  if (height.filter > 1 && !splitsRows) return std::nullopt;

  // These are cycles for a pair of outputs and a row of the filter.
  const Index columns = width.filter / width.stride, terms = termCountOf(columns);
  const double depth = static_cast<double>(width.stride) * window.channels;
  const double saved = (2.0 * columns - terms) * depth * outputChannels / 8;
  const double forMixing = 0.5 * depth * std::min<Index>(terms, 12) + 2.0 * outputChannels;
  const double forCheck = splitsRows ? 0 : width.stride * (30 + 1.2 * width.filter);
  const bool splitsColumns = width.filter % width.stride == 0 && columns > 1 &&
                             window.channels >= 8 && saved > forMixing + forCheck &&
                             Int{window.outputRows()} * width.output >= 128;
  if (!splitsRows && !splitsColumns) return std::nullopt;
  return Taps{height.filter, splitsColumns ? columns : 1};
}

Int SplitWinograd::transformedCount(const Gemm& plain, Taps taps) {
  return plain.packedBytes() / Int{sizeof(float)} / taps.rows / taps.columns *
         termCountOf(taps.rows) * termCountOf(taps.columns);
}

/// A product's matrix is the mixed taps of its terms, one below the other.
void SplitWinograd::transformFilter(const Gemm& plain, Taps taps, const float* filter,
                                    float* transformed) {
  const Index tapSize = plain.depth() / taps.rows / taps.columns * kFloatPanel;
  const Sums down = sumsOf(taps.rows), along = sumsOf(taps.columns);
  for (int product = 0; product < kSums * kSums; ++product) {
    for (Index column = 0; column < plain.columns(); column += kFloatPanel) {
      const float* const panel = filter + column * plain.depth();
      forEachTerm(down[product / kSums], [&](Index top, const Term& vertical) {
        forEachTerm(along[product % kSums], [&](Index left, const Term& horizontal) {
          std::fill_n(transformed, tapSize, 0.0F);
          for (Index k = 0; k < 9; ++k) {
            const float share = vertical.shares[k / 3] * horizontal.shares[k % 3];
            const Index tap = (top + k / 3) * taps.columns + left + k % 3;
            if (share != 0)
              addScaled(transformed, share, panel + tap * tapSize, tapSize, transformed);
          }
          transformed += tapSize;
        });
      });
    }
  }
}

SplitWinograd::SplitWinograd(const Window& window, Index outputChannels, Taps taps)
    : window_(window),
      taps_(taps),
      down_(sumsOf(taps.rows)),
      along_(sumsOf(taps.columns)),
      tapDepth_(window.width().filter / taps.columns * window.channels),
      strip_(stripOf(window.width().output, taps)),
      patches_({strip_}, {Int{window.width().stride} * window.channels}, {taps.rows},
               {Int{window.width().input} * window.channels}, taps.columns * tapDepth_),
      plain_(GemmProblem::ofConvolution(patches_, outputChannels)),
      sumPitch_(pitchOf(strip_ * outputChannels)) {
  const Index step = window.width().stride * window.channels;
  rowPitch_ =
      pitchOf((std::min(strip_, window.width().output + 1) - 1) * step + taps.columns * tapDepth_);
  const Index pairsInPlane = ceilDiv(strip_ / 2, kPlanes);
  if (taps.columns > 1) planePitch_ = pitchOf((2 * pairsInPlane + taps.columns / 3) * tapDepth_);
  for (int product = 0; product < kSums * kSums; ++product) {
    const Index rows = termCountOf(down_[product / kSums]);
    const Sum& sum = along_[product % kSums];
    if (rows == 0 || termCountOf(sum) == 0) continue;
    LeftLayout left =
        taps.columns == 1
            ? LeftLayout({strip_}, {step}, {rows}, {rowPitch_}, tapDepth_)
            : LeftLayout({pairsInPlane, kPlanes}, {2 * tapDepth_, planePitch_}, {}, {}, 0);
    for (Index i = 0; taps.columns > 1 && i < 2 * rows; ++i)
      left.addRun({i * kPlanes * planePitch_, sum[i % 2].count * tapDepth_});
    const Gemm gemm(GemmProblem::ofConvolution(left, outputChannels));
    products_.emplace_back(std::move(left), gemm);
  }
}

void SplitWinograd::mixAlong(const Sum& sum, Index rows, Index pairs,
                             const Scratch& scratch) const {
  const Index depth = tapDepth_;
  float* to = scratch.planes;
  for (Index row = 0; row < rows; ++row) {
    for (const auto& [start, count, size, term] : sum) {
      for (Index plane = 0; plane < kPlanes; ++plane, to += planePitch_) {
        // The first two groups of each pair fill the plane. Later ones are those of later pairs.
        for (Index group = 0; plane < pairs && group < std::min<Index>(count, 2); ++group) {
          const float* const from =
              scratch.rows + row * rowPitch_ + (2 * plane + start + group * size) * depth;
          mixTaps(from + term.first * depth, term.sign, from + term.second * depth, depth,
                  ceilDiv(pairs - plane, kPlanes) + (count - group - 1) / 2, to + group * depth);
        }
      }
    }
  }
}

void SplitWinograd::sumDown(const float* in, Index count, const float* weights,
                            const Scratch& scratch, float* out) const {
  const Index rowLength = window_.width().input * window_.channels, channels = plain_.columns();
  const Index length =
      (count - 1) * window_.width().stride * window_.channels + taps_.columns * tapDepth_;
  const Index pairs = ceilDiv(count, 2), sumPitch = sumPitch_ / 2 + 8;
  const auto* product = products_.data();
  const auto multiply = [&](const float* left, Index rows, float* to) {
    const auto& [layout, gemm] = *product++;
    gemm.run({left, layout.rowOffsets().first(rows), layout.runs(), weights, to});
    weights += gemm.packedBytes() / Int{sizeof(float)};
  };
  for (int i = 0; i < (taps_.rows > 1 ? kSums : 1); ++i, out += sumPitch_) {
    float* row = scratch.rows;
    forEachTerm(down_[i], [&](Index top, const Term& term) {
      addScaled(in + (top + term.first) * rowLength, term.sign,
                in + (top + term.second) * rowLength, length, row);
      // The missing second output of an odd last pair reads one tap further.
      if (taps_.columns > 1 && count % 2 != 0) std::fill_n(row + length, tapDepth_, 0.0F);
      row += rowPitch_;
    });
    if (taps_.columns == 1) {
      multiply(scratch.rows, count, out);
      continue;
    }
    for (int k = 0; k < kSums; ++k) {
      float* const sums = scratch.sumsAlong + k * sumPitch;
      if (termCountOf(along_[k]) == 0) {
        std::fill_n(sums, pairs * channels, 0.0F);
        continue;
      }
      mixAlong(along_[k], termCountOf(down_[i]), pairs, scratch);
      multiply(scratch.planes, pairs, sums);
    }
    joinAlong(scratch.sumsAlong, sumPitch, channels, count, out);
  }
}

void SplitWinograd::convolve(const float* transformed, WinogradCheck& check) const {
  const WinogradCheck::Convolution& job = check.convolution();
  const WindowAxis &height = window_.height(), &width = window_.width();
  const Index bandRows = taps_.rows > 1 ? 2 : 1, bands = ceilDiv(height.output, bandRows);
  const Index strips = ceilDiv(width.output, strip_), channels = job.channels;
  const Index mostRows = termCountOf(down_[0]);
  const Int rowsAt = Int{kSums + kSums / 2} * sumPitch_ + 32;
  const Int planesAt = rowsAt + Int{mostRows} * rowPitch_;
  bool isPlain = false;
  const auto doStrip = [&](Index item, float* room) {
    if (!isPlain && check.hasGivenUp()) return;
    const Scratch scratch{room, room + kSums * sumPitch_, room + rowsAt, room + planesAt};
    const Index image = item / strips / bands, band = item / strips % bands;
    // An odd last row is the lower one of a band that starts a row earlier.
    const Index top = std::min(bandRows * band, height.output - bandRows);
    const Index left = item % strips * strip_, count = std::min(strip_, width.output - left);
    const Index corner = (image * height.input + top) * width.input + left * width.stride;
    const float* const in = job.in + corner * window_.channels;
    for (Index first = bandRows * band - top, row = first; row < bandRows; ++row) {
      const Index offset = ((image * height.output + top + row) * width.output + left) * channels;
      float* const out = job.out + offset;
      if (isPlain) {
        plain_.run({in + row * width.input * window_.channels, patches_.rowOffsets().first(count),
                    patches_.runs(), job.filter, out, job.epilogue.from(offset)});
        continue;
      }
      if (row == first)
        sumDown(in, count, transformed, scratch, bandRows > 1 ? scratch.sumsDown : out);
      if (bandRows > 1)
        joinDown(scratch.sumsDown + row * sumPitch_, row == 0 ? 1 : -1, sumPitch_, count * channels,
                 out);
      check.finish(image, top + row, left, count);
    }
  };
  const auto doAllStrips = [&] {
    parallelFor<float>(window_.batch * bands * strips,
                       0.1 * bandRows * plain_.depth() * strip_ * channels,
                       planesAt + Int{mostRows} * 2 * kPlanes * planePitch_,
                       [&](Index begin, Index end, float* room) {
                         for (Index item = begin; item < end; ++item) doStrip(item, room);
                       });
  };
  doAllStrips();
  isPlain = check.hasGivenUp();
  if (isPlain) doAllStrips();
}

}  // namespace argand::compute
