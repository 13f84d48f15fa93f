#include "compute/fft/real_join.h"

#include "compute/fft/butterfly.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::unrolled;

constexpr Index kBlocksWorthSharing = 512;

/// A block is four of the bins k from 0 to span / 2, of each subsequence. They give the bins
/// k + j * span of the whole, and those in the upper half are stored as their mirror images.
[[gnu::noinline]] void joinBlocks(const Point<float>* parts, const Point<float>* twiddles,
                                  Index span, Planes<float> bins, Index begin, Index end) {
  twiddles += 7 * begin;
  for (Index k = 4 * begin; k < 4 * end; k += 4, twiddles += 7) {
    const Point<float>*const low = parts + k, *const high = parts + span - k - 3;
    std::array<Floats, 8> re, im;
    unrolled<4>([&](int i) {
      re[i] = low[i].re + high[3 - i].re;
      im[4 + i] = high[3 - i].re - low[i].re;
    });
    simd::transpose(re.data());
    simd::transpose(&im[4]);
    simd::scheduleHere(twiddles, 5, re[0], re[1], re[2], re[3], im[4], im[5], im[6], im[7]);
    unrolled<4>([&](int i) {
      im[i] = low[i].im - high[3 - i].im;
      re[4 + i] = low[i].im + high[3 - i].im;
    });
    simd::transpose(im.data());
    simd::transpose(&re[4]);
    simd::scheduleHere(twiddles, 6, im[0], im[1], im[2], im[3], re[4], re[5], re[6], re[7]);

    // Each spectrum is twice what it should be, and the twiddles are halved.
    const auto fetch = [&](int j) __attribute__((always_inline)) {
      const Point<float> z{re[j], im[j]};
      return j == 0 ? z * simd::constant<0.5F> : z * twiddles[j - 1];
    };
    const Planes<float> up = bins + k, down = bins + (span - k - 3);
    Butterfly<float, 8>{}.transform(
        twiddles, fetch, [&](int j, Point<float> z) __attribute__((always_inline)) {
          j < 4 ? up.store(j * span, z) : down.store((7 - j) * span, reversed<float>(conj(z)));
        });
  }
}

}  // namespace

[[gnu::cold]] RealJoin::RealJoin(Index span) : span_(span), twiddles_(7 * Int{span / 8 + 1}) {
  for (Index i = 0; i < twiddles_.size(); ++i) {
    for (int lane = 0; lane < 4; ++lane) {
      const Root<double> root = rootOfUnity(Int{i % 7 + 1} * (i / 7 * 4 + lane), 8 * Int{span});
      twiddles_[i].re[lane] = static_cast<float>(root.re / 2);
      twiddles_[i].im[lane] = static_cast<float>(root.im / 2);
    }
  }
}

void RealJoin::run(Point<float>* parts, Planes<float> bins) const {
  parts[span_] = parts[0];
  const Index blocks = span_ / 8 + 1;
  if (blocks < kBlocksWorthSharing)
    return joinBlocks(parts, twiddles_.data(), span_, bins, 0, blocks);
  // The last two blocks may write the same bins, so they stay on one thread.
  parallelFor(blocks - 1, 100, [&](Index begin, Index end) {
    joinBlocks(parts, twiddles_.data(), span_, bins, begin, end == blocks - 1 ? blocks : end);
  });
}

}  // namespace argand::compute
