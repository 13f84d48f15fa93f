#include "compute/winograd.h"

#include <atomic>

#include "compute/gemm.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::unrolled;

constexpr int kProducts = 16;

bool winogradIsAllowed = true;

// Tiles are transformed, multiplied and transformed back this many at a time, within the cache.
constexpr Index kTilesAtOnce = 24;

Packing packingOf(Index inputChannels, Index outputChannels) {
  return {inputChannels, outputChannels, false};
}

/// Room for one matrix of tiles, and a little more so that the 16 share no cache sets.
Int pitchOf(Index channels) { return roundUp(Int{kTilesAtOnce} * channels, 16) + 16; }

[[gnu::noinline]] void transformInput(const std::array<const float*, kProducts>& pixels,
                                      Index channels, float* to, Index pitch) {
  for (Index c = 0; c < channels; c += 4) {
    const auto acrossRow = [&](int row) __attribute__((always_inline)) {
      std::array<Floats, 4> d;
      unrolled<4>([&](int x) { d[x] = simd::load(pixels[4 * row + x] + c); });
      return std::array{d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
    };
    const auto put = [&](int row, int x, Floats value) {
      simd::store(to + (4 * row + x) * pitch + c, value);
    };
    const auto second = acrossRow(1), third = acrossRow(2);
    unrolled<4>([&](int x) { put(1, x, second[x] + third[x]); });
    unrolled<4>([&](int x) { put(2, x, third[x] - second[x]); });
    const auto first = acrossRow(0);
    unrolled<4>([&](int x) { put(0, x, first[x] - third[x]); });
    const auto fourth = acrossRow(3);
    unrolled<4>([&](int x) { put(3, x, second[x] - fourth[x]); });
  }
}

/// By address: in WebAssembly, pointers 2 GiB apart have a negative difference.
ARGAND_INLINE const float* residualOf(const Epilogue& epilogue, const float* out,
                                      const float* pixel) {
  const auto bytes =
      reinterpret_cast<std::uintptr_t>(pixel) - reinterpret_cast<std::uintptr_t>(out);
  const std::uintptr_t offset = bytes / sizeof(float);
  return epilogue.residual + offset;
}

/// A null pixel lies outside the image. Returns whether all results are finite.
[[gnu::noinline]] bool transformOutput(const float* from, Index pitch, Index channels,
                                       const Epilogue& epilogue, const float* out,
                                       const std::array<float*, 4>& pixels) {
  simd::Int32s isBroken{};
  for (Index c = 0; c < channels; c += 4) {
    const Floats bias = epilogue.bias != nullptr ? simd::load(epilogue.bias + c) : Floats{};
    std::array<Floats, 4> y{bias, bias, bias, bias};
    unrolled<4>([&](int row) __attribute__((always_inline)) {
      std::array<Floats, 4> m;
      unrolled<4>([&](int x) { m[x] = simd::load(from + (4 * row + x) * pitch + c); });
      const std::array across{m[0] + m[1] + m[2], m[1] - m[2] - m[3]};
      unrolled<2>([&](int x) {
        if (row < 3) y[x] += across[x];
        if (row == 1) y[2 + x] += across[x];
        if (row > 1) y[2 + x] -= across[x];
      });
    });
    isBroken |= simd::isNan((y[0] + y[1] + y[2] + y[3]) * Floats{}) &
                simd::firstLanes<Floats>(channels - c);
    if (epilogue.residual != nullptr) {
      unrolled<4>([&](int i) {
        if (pixels[i] != nullptr) y[i] += simd::load(residualOf(epilogue, out, pixels[i]) + c);
      });
    }
    if (epilogue.clamps())
      unrolled<4>([&](int i) { y[i] = Epilogue::clamp(y[i], epilogue.low, epilogue.high); });
    unrolled<4>([&](int i) {
      if (pixels[i] != nullptr) simd::storeUpTo(pixels[i] + c, y[i], channels - c);
    });
  }
  return !simd::any(isBroken);
}

/// The 2x2 tiles of a batch of images, numbered row by row.
struct TileGrid {
  const Window& window;
  Index down = ceilDiv(window.height().output, 2);
  Index across = ceilDiv(window.width().output, 2);

  [[nodiscard]] Index count() const { return window.batch * down * across; }

  /// The Side x Side pixels of a tile in the input or the output, with `outside` for those it
  /// lacks.
  template <int Side, class Pixel>
  std::array<Pixel*, Side * Side> pixels(Index tile, Pixel* image, Index channels,
                                         Pixel* outside) const {
    const bool isInput = Side == 4;
    const Index height = isInput ? window.height().input : window.height().output;
    const Index width = isInput ? window.width().input : window.width().output;
    const Index top = tile / across % down * 2 - (isInput ? window.height().before : 0);
    const Index left = tile % across * 2 - (isInput ? window.width().before : 0);
    image += tile / across / down * height * width * channels;
    std::array<Pixel*, Side * Side> found;
    for (Index i = 0; i < Side * Side; ++i) {
      const Index y = top + i / Side, x = left + i % Side;
      found[i] = y >= 0 && y < height && x >= 0 && x < width ? image + (y * width + x) * channels
                                                             : outside;
    }
    return found;
  }
};

}  // namespace

void allowWinograd(bool isAllowed) { winogradIsAllowed = isAllowed; }

bool isWinogradAllowed() { return winogradIsAllowed; }

bool winogradSuits(const Window& window, Index outputChannels) {
  const auto isPlain = [](const WindowAxis& axis) {
    return axis.filter == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  const WindowAxis& depth = window.depth();
  const bool isFlat =
      depth.input == 1 && depth.filter == 1 && depth.output == 1 && depth.before == 0;
  return winogradIsAllowed && isFlat && isPlain(window.height()) && isPlain(window.width()) &&
         window.channels >= 12 && outputChannels >= 12 &&
         std::min(window.height().output, window.width().output) >= 4 &&
         TileGrid{window}.count() >= 12;
}

Int winogradWeightCount(Index inputChannels, Index outputChannels) {
  return kProducts * packingOf(inputChannels, outputChannels).count<float>();
}

LeftLayout winogradLayout(Index inputChannels) {
  return {{kTilesAtOnce}, {roundUp(inputChannels, 4)}, {}, {}, inputChannels};
}

void packWinogradWeights(const float* filter, Index inputChannels, Index outputChannels,
                         float* packed) {
  // Row i makes element i of the four from the three taps of a filter row or column.
  constexpr float kMix[4][3] = {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}};
  const Packing packing = packingOf(inputChannels, outputChannels);
  const Index tapSize = inputChannels * outputChannels;

  const Array<float> mixed(tapSize);
  for (int product = 0; product < kProducts; ++product) {
    std::ranges::fill(mixed, 0.0F);
    for (int tap = 0; tap < 9; ++tap) {
      const float share = kMix[product / 4][tap / 3] * kMix[product % 4][tap % 3];
      for (Index i = 0; i < tapSize && share != 0; i += 4) {
        simd::storeUpTo(&mixed[i],
                        simd::load(&mixed[i]) + share * simd::load(filter + tap * tapSize + i),
                        tapSize - i);
      }
    }
    pack<float>(packing, {mixed.data(), outputChannels, 1},
                packed + product * packing.count<float>());
  }
}

bool winogradConvolve(const Window& window, const LeftLayout& left, const float* in,
                      const float* weights, Index outputChannels, const Epilogue& epilogue,
                      float* out) {
  const Index channels = window.channels;
  const Index paddedChannels = roundUp(channels, 4);
  const TileGrid grid{window};
  const Packing packing = packingOf(channels, outputChannels);

  const Int inPitch = pitchOf(paddedChannels), outPitch = pitchOf(outputChannels);

  std::atomic<bool> isFinite = true;
  const auto doTiles = [&](Index first, Index count, float* inputs) {
    float* products = inputs + kProducts * inPitch;
    float* zeros = products + kProducts * outPitch;
    std::fill_n(zeros, paddedChannels, 0.0F);
    for (Index i = 0; i < count; ++i) {
      transformInput(grid.pixels<4, const float>(first + i, in, channels, zeros), channels,
                     inputs + i * paddedChannels, inPitch);
    }
    for (int product = 0; product < kProducts; ++product) {
      gemm<float>({inputs + product * inPitch,
                   left.rowOffsets().first(count),
                   left.runs(),
                   weights + product * packing.count<float>(),
                   packing,
                   products + product * outPitch,
                   {}});
    }
    for (Index i = 0; i < count; ++i) {
      const auto pixels = grid.pixels<2, float>(first + i, out, outputChannels, nullptr);
      if (!transformOutput(products + i * outputChannels, outPitch, outputChannels, epilogue, out,
                           pixels))
        isFinite = false;
      for (float* pixel : pixels) {
        if (pixel != nullptr) epilogue.finish(pixel, 1, 0, 0, outputChannels);
      }
    }
  };
  const double cycles = 2.5 * kTilesAtOnce * channels * outputChannels;
  parallelFor<float>(ceilDiv(grid.count(), kTilesAtOnce), cycles,
                     kProducts * (inPitch + outPitch) + paddedChannels,
                     [&](Index begin, Index end, float* scratch) {
                       for (Index first = begin * kTilesAtOnce; first < end * kTilesAtOnce;
                            first += kTilesAtOnce) {
                         doTiles(first, std::min(kTilesAtOnce, grid.count() - first), scratch);
                       }
                     });
  return isFinite;
}

}  // namespace argand::compute
