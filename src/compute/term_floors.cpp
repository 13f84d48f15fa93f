#include "compute/term_floors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "compute/magnitudes.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using Floats = simd::Vec<float>;

constexpr int kLanes = simd::kLanes<float>;

// Outputs are trusted in runs of this many, and a cell is a whole number of runs.
constexpr int kVectors = 4;
constexpr Index kRun = kVectors * kLanes;

/// Longer cells follow the operands less closely, but there are fewer pairs of them.
Index cellFor(Index run) {
  return std::max<Index>(kRun, std::bit_floor(static_cast<unsigned>(3 * std::sqrt(run))));
}

/// The sum of `f` of the magnitudes of some runs.
template <class F>
ARGAND_INLINE float sumOf(const float* values, Index count, const F& f) {
  Floats sums{};
  for (const float* end = values + count; values != end; values += kRun) {
    const auto term = [&](int v) { return f(simd::abs(simd::load(values + v * kLanes))); };
    sums += (term(0) + term(1)) + (term(2) + term(3));
  }
  return simd::sumOfLanes(sums);
}

ARGAND_INLINE float meanSize(const float* values, Index count) {
  return sumOf(values, count, [](Floats size) { return size; }) * (1.0F / count);
}

/// A bound on how far any `cell` sizes in a row, of twice as many, fall short of `level` in all.
float worstShortfall(const float* sizes, Index cell, float level) {
  const auto shortfall = [&](Index at) {
    return simd::max(level - simd::load(sizes + at), Floats{});
  };
  Floats sums{};
  for (Index i = 0; i < cell; i += kLanes) sums += shortfall(i);
  Floats worst = sums;
  for (Index i = 0; i < cell; i += kLanes) {
    sums += shortfall(i + cell) - shortfall(i);
    worst = simd::max(worst, sums);
  }
  return simd::sumOfLanes(worst);
}

}  // namespace

TermFloors::TermFloors(ScratchLayout& layout, Index kernels, Index taps, Index run)
    : taps_(taps),
      cell_(cellFor(run)),
      kernels_(layout.take<Kernel>(kernels)),
      stretches_(layout.take<Stretch>(Int{kernels} * lags_)) {}

void TermFloors::survey(Index kernel, float* sizes) const {
  auto& [strongest, count] = kernels_[kernel];
  strongest = {};
  for (Index first = 0; first < taps_; first += kLanes) {
    if (!simd::any(simd::loadUpTo(sizes + first, taps_ - first) > strongest.back().size)) continue;
    for (Index i = first; i < std::min(first + kLanes, taps_); ++i) {
      Tap tap{taps_ - 1 - i, sizes[i]};
      for (Tap& other : strongest) {
        if (tap.size > other.size) std::swap(tap, other);
      }
    }
  }
  // No term may count twice.
  for (const Tap& tap : strongest) sizes[taps_ - 1 - tap.lag] = 0;
  count = 0;
  for (Index lag = 1; lag < lags_; ++lag) {
    const float* const met = sizes + taps_ - (lag + 1) * cell_;
    const float level = meanSize(met, 2 * cell_), shortfall = worstShortfall(met, cell_, level);
    if (shortfall < 0.75F * level * cell_)
      stretches_[kernel * lags_ + count++] = {lag, level, shortfall};
  }
}

/// Whether these taps alone give each of a run of outputs a sum of `least`.
bool TermFloors::reaches(const StrongTaps& taps, const float* samples, float least) {
  std::array<Floats, kVectors> sums{};
  for (const Tap& tap : taps) {
    simd::unrolled<kVectors>([&](int v) {
      const Floats size = simd::abs(simd::load(samples + tap.lag + v * kLanes));
      sums[v] = simd::madd(simd::splat(tap.size), size, sums[v]);
    });
  }
  return !simd::any(simd::min(simd::min(sums[0], sums[1]), simd::min(sums[2], sums[3])) < least);
}

bool TermFloors::trust(Index kernel, const float* samples, Index count, float least, double few,
                       std::uint8_t* doubts, float* scratch) const {
  const Index cell = cell_, cells = (count + taps_ - 1) / cell;
  float *const levels = scratch, *const clipped = scratch + cells + kLanes;
  for (Index c = 0; c < cells; ++c) levels[c] = meanSize(samples + c * cell, cell);
  for (Index c = 0; c < cells; ++c) {
    const Floats level = simd::splat(levels[c]);
    clipped[c] =
        sumOf(samples + c * cell, cell, [&](Floats size) { return simd::min(size, level); });
  }
  simd::store(levels + cells, Floats{});
  simd::store(clipped + cells, Floats{});

  const Kernel& noted = kernels_[kernel];
  const Stretch* const stretches = stretches_ + kernel * lags_;
  Index left = 0;
  for (Index c = 0; c * cell < count; c += kLanes) {
    Floats floors{};
    for (Index i = 0; i < noted.stretches && simd::any(floors < least); ++i) {
      const auto [lag, level, shortfall] = stretches[i];
      floors += simd::max(
          level * simd::load(clipped + c + lag) - shortfall * simd::load(levels + c + lag),
          Floats{});
    }
    const Index begin = c * cell, end = std::min(begin + kLanes * cell, count);
    if (!simd::any(floors < least)) {
      std::memset(doubts + begin, 0, end - begin);
      continue;
    }
    for (Index first = begin; first < end; first += kRun) {
      const float lacking = least - floors[(first - begin) / cell];
      const Index size = std::min(kRun, end - first);
      if (lacking <= 0 || (size == kRun && reaches(noted.strongest, samples + first, lacking))) {
        simd::storeUpTo(doubts + first, simd::Bools{}, size);
      } else {
        left += countNearSet(doubts + first, size);
      }
    }
    if (left > few) return false;
  }
  return true;
}

}  // namespace argand::compute
