#include "compute/winograd.h"

#include "compute/copy_run.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::unrolled;

constexpr int kTaps = 9, kProducts = 16;

bool winogradIsAllowed = true;

// Tiles are transformed, multiplied and transformed back this many at a time, within the cache.
constexpr Index kTilesAtOnce = 24;

/// The room for one matrix of tiles. It has a little to spare, so that the 16 share no cache sets.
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

/// A null pixel lies outside the image.
[[gnu::noinline]] void transformOutput(const float* from, Index pitch, Index channels,
                                       const std::array<float*, 4>& pixels) {
  for (Index c = 0; c < channels; c += 4) {
    const auto acrossRow = [&](int row) __attribute__((always_inline)) {
      std::array<Floats, 4> m;
      unrolled<4>([&](int x) { m[x] = simd::load(from + (4 * row + x) * pitch + c); });
      return std::array{m[0] + m[1] + m[2], m[1] - m[2] - m[3]};
    };
    const auto put = [&](int pixel, Floats value) {
      if (pixels[pixel] != nullptr) simd::storeUpTo(pixels[pixel] + c, value, channels - c);
    };
    const auto second = acrossRow(1), third = acrossRow(2), first = acrossRow(0);
    unrolled<2>([&](int x) { put(x, first[x] + second[x] + third[x]); });
    const auto fourth = acrossRow(3);
    unrolled<2>([&](int x) { put(2 + x, second[x] - third[x] - fourth[x]); });
  }
}

/// Writes one panel of each of the 16 matrices, which lie `pitch` apart. The filter is finite, or
/// else the result is not used.
[[gnu::noinline]] void transformPanel(const float* taps, Index tapSize, float* to, Index pitch) {
  // Row i makes element i of the four from the three taps of a filter's column.
  static constexpr float kMix[4][3] = {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}};
  for (const auto& shares : kMix) {
    for (Index i = 0; i < tapSize; i += 4) {
      std::array<Floats, 3> g;
      unrolled<3>([&](int x) {
        const float* const top = taps + x * tapSize + i;
        g[x] = shares[0] * simd::load(top) + shares[1] * simd::load(top + 3 * tapSize) +
               shares[2] * simd::load(top + 6 * tapSize);
      });
      const std::array mixed{g[0], 0.5F * (g[0] + g[1] + g[2]), 0.5F * (g[0] - g[1] + g[2]), g[2]};
      unrolled<4>([&](int x) { simd::store(to + x * pitch + i, mixed[x]); });
    }
    to += 4 * pitch;
  }
}

[[gnu::noinline]] void gatherPixels(const std::array<const float*, kProducts>& pixels,
                                    Index channels, float* to) {
  for (const float* pixel : pixels) {
    copyRun(to, pixel, channels);
    to += channels;
  }
}

[[gnu::noinline]] void scatterPixels(const float* from, Index channels,
                                     const std::array<float*, 4>& pixels) {
  for (float* pixel : pixels) {
    if (pixel != nullptr) copyRun(pixel, from, channels);
    from += channels;
  }
}

/// Tiles side by side in one image, by the output pixel at their top left corner.
struct TileRow {
  Index image, top, left, tiles;
};

/// The 2x2 tiles of a batch of images, numbered row by row.
struct TileGrid {
  const Window& window;
  Index down = ceilDiv(window.height().output, 2);
  Index across = ceilDiv(window.width().output, 2);

  [[nodiscard]] Index count() const { return window.batch * down * across; }

  /// Calls `visit(row, done)` for the rows that `tiles` tiles from `first` on make up. `done` is
  /// how many of them came before.
  template <class Visit>
  void forEachRow(Index first, Index tiles, const Visit& visit) const {
    for (Index done = 0; done < tiles;) {
      const Index line = (first + done) / across, column = (first + done) % across;
      const TileRow row{line / down, line % down * 2, column * 2,
                        std::min(tiles - done, across - column)};
      visit(row, done);
      done += row.tiles;
    }
  }

  /// The pixels of a tile: 4x4 in the input, or 2x2 in the output. Those beyond the image's edge
  /// point to `outside`.
  template <int Side, class Pixel>
  std::array<Pixel*, Side * Side> pixels(const TileRow& row, Index tile, Pixel* images,
                                         Index channels, Pixel* outside) const {
    const bool isInput = Side == 4;
    const Index height = isInput ? window.height().input : window.height().output;
    const Index width = isInput ? window.width().input : window.width().output;
    const Index top = row.top - (isInput ? window.height().before : 0);
    const Index left = row.left + 2 * tile - (isInput ? window.width().before : 0);
    const auto pixelAt = [&](Index y, Index x) {
      return images + ((row.image * height + y) * width + x) * channels;
    };
    std::array<Pixel*, Side * Side> found;
    if (top >= 0 && top + Side <= height && left >= 0 && left + Side <= width) {
      unrolled<Side * Side>([&](int i) {
        found[i] = pixelAt(top, left) + i / Side * width * channels + i % Side * channels;
      });
      return found;
    }
    for (Index i = 0; i < Side * Side; ++i) {
      const Index y = top + i / Side, x = left + i % Side;
      found[i] = y >= 0 && y < height && x >= 0 && x < width ? pixelAt(y, x) : outside;
    }
    return found;
  }
};

}  // namespace

void allowWinograd(bool isAllowed) { winogradIsAllowed = isAllowed; }

bool isWinogradAllowed() { return winogradIsAllowed; }

bool Winograd::suits(const Window& window, Index outputChannels) {
  const auto isPlain = [](const WindowAxis& axis) {
    return axis.filter == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  const WindowAxis& depth = window.depth();
  const bool isFlat =
      depth.input == 1 && depth.filter == 1 && depth.output == 1 && depth.before == 0;
  return winogradIsAllowed && isFlat && isPlain(window.height()) && isPlain(window.width()) &&
         window.channels >= 12 && outputChannels >= 12 &&
         std::min(window.height().output, window.width().output) >= 4 &&
         TileGrid{window}.count() >= (std::min(window.channels, outputChannels) >= 32 ? 4 : 12);
}

Int Winograd::transformedCount(const Gemm& plain) {
  return plain.packedBytes() / Int{sizeof(float)} / kTaps * kProducts;
}

void Winograd::transformFilter(const Gemm& plain, const float* filter, float* transformed) {
  const Index panels = ceilDiv(plain.columns(), kFloatPanel);
  const Index tapSize = plain.depth() / kTaps * kFloatPanel;
  for (Index panel = 0; panel < panels; ++panel)
    transformPanel(filter + panel * kTaps * tapSize, tapSize, transformed + panel * tapSize,
                   panels * tapSize);
}

Winograd::Winograd(Index inputChannels, Index outputChannels)
    : tiles_({kTilesAtOnce}, {roundUp(inputChannels, 4)}, {}, {}, inputChannels),
      patches_({kTilesAtOnce, 2, 2},
               {kProducts * Int{inputChannels}, 4 * Int{inputChannels}, inputChannels}, {3},
               {4 * Int{inputChannels}}, 3 * inputChannels),
      product_(GemmProblem::ofConvolution(tiles_, outputChannels)),
      plain_(GemmProblem::ofConvolution(patches_, outputChannels)) {}

void Winograd::convolve(const float* transformed, WinogradCheck& check) const {
  const WinogradCheck::Convolution& job = check.convolution();
  const Window& window = job.window;
  const Index channels = window.channels, outputChannels = job.channels;
  const Index paddedChannels = roundUp(channels, 4);
  const TileGrid grid{window};
  const Int inPitch = pitchOf(paddedChannels), outPitch = pitchOf(outputChannels);
  const Int matrixSize = product_.packedBytes() / Int{sizeof(float)};

  // Plain sums fit the same scratch: it then holds the tiles' pixels in place of their transforms.
  bool isPlain = false;
  const auto doTiles = [&](Index first, Index count, float* inputs) {
    if (!isPlain && check.hasGivenUp()) return;
    float* products = inputs + kProducts * inPitch;
    float* zeros = products + kProducts * outPitch;
    std::fill_n(zeros, paddedChannels, 0.0F);
    grid.forEachRow(first, count, [&](const TileRow& row, Index done) {
      for (Index i = 0; i < row.tiles; ++i) {
        const auto pixels = grid.pixels<4, const float>(row, i, job.in, channels, zeros);
        if (isPlain) {
          gatherPixels(pixels, channels, inputs + (done + i) * kProducts * channels);
        } else {
          transformInput(pixels, channels, inputs + (done + i) * paddedChannels, inPitch);
        }
      }
    });
    if (isPlain) {
      plain_.run(
          {inputs, patches_.rowOffsets().first(4 * count), patches_.runs(), job.filter, products});
    } else {
      for (int product = 0; product < kProducts; ++product) {
        product_.run({inputs + product * inPitch, tiles_.rowOffsets().first(count), tiles_.runs(),
                      transformed + product * matrixSize, products + product * outPitch});
      }
    }
    grid.forEachRow(first, count, [&](const TileRow& row, Index done) {
      for (Index i = 0; i < row.tiles; ++i) {
        const auto pixels = grid.pixels<2, float>(row, i, job.out, outputChannels, nullptr);
        if (isPlain) {
          scatterPixels(products + (done + i) * 4 * outputChannels, outputChannels, pixels);
        } else {
          transformOutput(products + (done + i) * outputChannels, outPitch, outputChannels, pixels);
        }
      }
      const Index pixels = std::min(2 * row.tiles, window.width().output - row.left);
      for (Index y = row.top; y < std::min(row.top + 2, window.height().output); ++y) {
        isPlain ? check.finishUnchecked(row.image, y, row.left, pixels)
                : check.finish(row.image, y, row.left, pixels);
      }
    });
  };
  const auto doAllTiles = [&] {
    const double cycles = 2.5 * kTilesAtOnce * channels * outputChannels;
    parallelFor<float>(ceilDiv(grid.count(), kTilesAtOnce), cycles,
                       kProducts * (inPitch + outPitch) + paddedChannels,
                       [&](Index begin, Index end, float* scratch) {
                         for (Index first = begin * kTilesAtOnce; first < end * kTilesAtOnce;
                              first += kTilesAtOnce) {
                           doTiles(first, std::min(kTilesAtOnce, grid.count() - first), scratch);
                         }
                       });
  };
  doAllTiles();
  isPlain = check.hasGivenUp();
  if (isPlain) doAllTiles();
}

}  // namespace argand::compute
