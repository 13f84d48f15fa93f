#include "compute/fft/real_join.h"

#include <algorithm>
#include <numbers>

#include "compute/fft/butterfly.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::unrolled;

constexpr Index kBlocksWorthSharing = 512;

// The spectra of this many blocks take 4 KB, which stays in the first-level cache.
constexpr Index kBlocksAtOnce = 16;

/// Four neighbouring bins of each of the eight subsequences, at twice their values.
using Spectra = std::array<Point<float>, 8>;

/// Each lane transformed two real subsequences as one complex one. This recovers their separate
/// spectra from bins k and span - k.
ARGAND_INLINE void separate(const Point<float>* low, const Point<float>* high, Spectra& spectra) {
  std::array<Floats, 4> first, second;
  unrolled<4>([&](int i) {
    first[i] = low[i].re + high[3 - i].re;
    second[i] = high[3 - i].re - low[i].re;
  });
  simd::transpose(first.data());
  unrolled<4>([&](int j) { spectra[j].re = first[j]; });
  simd::transpose(second.data());
  unrolled<4>([&](int j) { spectra[4 + j].im = second[j]; });
  simd::scheduleHere(low, 5);
  unrolled<4>([&](int i) {
    first[i] = low[i].im - high[3 - i].im;
    second[i] = low[i].im + high[3 - i].im;
  });
  simd::transpose(first.data());
  unrolled<4>([&](int j) { spectra[j].im = first[j]; });
  simd::transpose(second.data());
  unrolled<4>([&](int j) { spectra[4 + j].re = second[j]; });
}

/// Combines the subsequences for blocks [begin, end). A block is four consecutive bins k, between 1
/// and span / 2, of every subsequence. It gives bins k + j * span of the whole spectrum. Those in
/// the upper half are conjugated and stored at their mirror positions.
[[gnu::noinline]] void joinBlocks(const Point<float>* parts, const Point<float>* twiddles,
                                  Index span, Planes<float> bins, Index begin, Index end) {
  twiddles += 7 * begin;
  std::array<Spectra, kBlocksAtOnce> buffer;
  for (Index k = 4 * begin + 1; begin < end; begin += kBlocksAtOnce) {
    Spectra* const last = buffer.data() + std::min(kBlocksAtOnce, end - begin);
    const Point<float>*low = parts + k, *high = parts + span - k - 3;
    for (Spectra* spectra = buffer.data(); spectra != last; ++spectra, low += 4, high -= 4)
      separate(low, high, *spectra);

    for (const Spectra* spectra = buffer.data(); spectra != last;
         ++spectra, k += 4, twiddles += 7) {
      // `separate` doubled the spectra. The twiddles include a factor of 1/2 to undo that.
      const auto fetch = [&](int j) __attribute__((always_inline)) {
        const Point<float> z = (*spectra)[j];
        return j == 0 ? z * simd::constant<0.5F> : z * twiddles[j - 1];
      };
      const Planes<float> up = bins + k, down = bins + (span - k - 3);
      const auto put = [&](int j, Point<float> z) __attribute__((always_inline)) {
        if (j < 4) return up.store(j * span, z);
        // This subtracts from zero because V8 takes three instructions to negate.
        down.store((7 - j) * span, reversed<float>({z.re, Floats{} - z.im}));
      };
      Butterfly<float, 8>{}.transform(twiddles, fetch, put);
    }
  }
}

/// The bins at multiples of the span: the DFT of the eight subsequences' sums.
void joinSums(Point<float> sums, Index span, Planes<float> bins) {
  const Floats even = sums.re + sums.im, odd = sums.re - sums.im;
  const float outer = even[0] + even[2], inner = even[1] + even[3];
  const float along = (odd[1] - odd[3]) * (std::numbers::sqrt2_v<float> / 2);
  const float across = (odd[1] + odd[3]) * (std::numbers::sqrt2_v<float> / 2);
  const auto put = [&](int j, float re, float im) {
    bins.re[j * span] = re;
    bins.im[j * span] = im;
  };
  put(0, outer + inner, 0);
  put(1, odd[0] + along, 0 - odd[2] - across);
  put(2, even[0] - even[2], even[3] - even[1]);
  put(3, odd[0] - along, odd[2] - across);
  put(4, outer - inner, 0);
}

}  // namespace

[[gnu::cold]] RealJoin::RealJoin(Index span) : span_(span), twiddles_(7 * ceilDiv(span / 2, 4)) {
  for (Index i = 0; i < twiddles_.size(); ++i) {
    for (int lane = 0; lane < 4; ++lane) {
      const Root<double> root = rootOfUnity(Int{i % 7 + 1} * (i / 7 * 4 + lane + 1), 8 * Int{span});
      twiddles_[i].re[lane] = static_cast<float>(root.re / 2);
      twiddles_[i].im[lane] = static_cast<float>(root.im / 2);
    }
  }
}

void RealJoin::run(const Point<float>* parts, Planes<float> bins) const {
  joinSums(parts[0], span_, bins);
  const Index blocks = twiddles_.size() / 7;
  if (blocks < kBlocksWorthSharing)
    return joinBlocks(parts, twiddles_.data(), span_, bins, 0, blocks);
  // The last two blocks may write the same bins, so they stay on one thread.
  parallelFor(blocks - 1, 100, [&](Index begin, Index end) {
    joinBlocks(parts, twiddles_.data(), span_, bins, begin, end == blocks - 1 ? blocks : end);
  });
}

}  // namespace argand::compute
