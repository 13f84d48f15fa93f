#include "compute/iir.h"

#include <algorithm>
#include <array>

#include "compute/convert.h"
#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::Doubles, simd::madd, simd::nmadd, simd::splat, simd::unrolled;

// All sections run over this many samples, which stay in cache, before the next ones are read.
constexpr Index kBlock = 256;

// A decaying state would sink into subnormal numbers, which are slow, and rounding can keep it
// there for ever. After each block, a state below this is set to zero.
constexpr double kNegligible = 0x1p-1000;

/// A block of two signals, one for each lane: two rows, or the two planes of a complex row. The
/// pointers are at the first sample to be filtered, and `step` is 1 or -1.
struct Pair {
  std::array<const double*, 2> in;
  std::array<double*, 2> out;
  Index count, step;

  template <class Filter>
  ARGAND_INLINE void map(const Filter& filter) const {
    const auto [inA, inB] = in;
    const auto [outA, outB] = out;
    for (Index i = 0, by = step, end = count * by; i != end; i += by) {
      const Doubles result = filter(Doubles{inA[i], inB[i]});
      outA[i] = result[0];
      outB[i] = result[1];
    }
  }
};

/// Real biquads. Each sample waits for the last, so the new state is computed from the old one
/// directly, and not from the output. Two sections fill the registers and hide that wait.
template <int Count>
[[gnu::noinline]] void runBiquads(const double* sections, Doubles* states, const Pair& pair) {
  struct Biquad {
    Doubles b0, b1, b2, a1, a2, near, far;
  };
  std::array<Biquad, Count> biquads;
  unrolled<Count>([&](int i) {
    const double *b = sections + 6 * i, *a = b + 3;
    biquads[i] = {splat(b[0]),
                  splat(b[1] - a[1] * b[0]),
                  splat(b[2] - a[2] * b[0]),
                  splat(a[1]),
                  splat(a[2]),
                  states[2 * i],
                  states[2 * i + 1]};
  });
  pair.map([&](Doubles value) __attribute__((always_inline)) {
    unrolled<Count>([&](int i) __attribute__((always_inline)) {
      auto& [b0, b1, b2, a1, a2, near, far] = biquads[i];
      const Doubles old = near;
      near = nmadd(a1, old, madd(b1, value, far));
      far = nmadd(a2, old, b2 * value);
      value = madd(b0, value, old);
    });
    return value;
  });
  unrolled<Count>([&](int i) {
    states[2 * i] = biquads[i].near;
    states[2 * i + 1] = biquads[i].far;
  });
}

/// One section of any order. Its operations are in SciPy's order, which matters at high orders.
template <bool IsComplex>
[[gnu::noinline]] void runSection(const Cascade& cascade, Index section, Doubles* state,
                                  const Pair& pair) {
  const Index order = cascade.order, b = 2 * (order + 1) * section, a = b + order + 1;
  const auto times = [re = cascade.real, im = cascade.imag](Index at, Doubles value) {
    if constexpr (!IsComplex) return splat(re[at]) * value;
    return splat(re[at]) * value + Doubles{-im[at], im[at]} * simd::reversed(value);
  };
  if (cascade.isTransposed) {
    return pair.map([&](Doubles in) {
      Doubles out{};
      for (Index k = order; k > 0; --k) {
        in -= times(a + k, state[k - 1]);
        out += times(b + k, state[k - 1]);
        if (k < order) state[k] = state[k - 1];
      }
      state[0] = in;
      return out + times(b, in);
    });
  }
  pair.map([&](Doubles in) {
    const Doubles out = state[0] + times(b, in);
    for (Index k = 1; k < order; ++k)
      state[k - 1] = state[k] + times(b + k, in) - times(a + k, out);
    state[order - 1] = times(b + order, in) - times(a + order, out);
    return out;
  });
}

void flushIfNegligible(Doubles* state, Index order) {
  auto matters = simd::MaskOf<Doubles>{};
  for (Index k = 0; k < order; ++k) matters |= ~(simd::abs(state[k]) < splat(kNegligible));
  for (Index k = 0; k < order; ++k) state[k] = matters ? state[k] : Doubles{};
}

void runCascade(const Cascade& cascade, Doubles* states, Pair pair) {
  const bool hasBiquads = cascade.order == 2 && cascade.imag == nullptr && !cascade.isTransposed;
  for (Index done = 0; done < cascade.sections; ++done) {
    const Index section = cascade.isTransposed ? cascade.sections - 1 - done : done;
    Doubles* const state = states + section * cascade.order;
    if (!hasBiquads) {
      (cascade.imag != nullptr ? runSection<true> : runSection<false>)(cascade, section, state,
                                                                       pair);
    } else if (done + 1 == cascade.sections) {
      runBiquads<1>(cascade.real + 6 * section, state, pair);
    } else {
      runBiquads<2>(cascade.real + 6 * section, state, pair);
      ++done;
    }
    pair.in = {pair.out[0], pair.out[1]};
  }
  for (Index section = 0; section < cascade.sections; ++section)
    flushIfNegligible(states + section * cascade.order, cascade.order);
}

/// The signal in one lane. A last row without a partner is in both.
struct Lane {
  const FilteredPlane* plane;
  Index row;

  bool operator==(const Lane&) const = default;
};

/// Filters samples [first, first + count) of two signals. Floats go by way of `room`.
void filterBlock(const Cascade& cascade, DType dtype, const std::array<Lane, 2>& lanes,
                 Index length, Index first, Index count, Doubles* states, double* room) {
  const int distinct = lanes[0] == lanes[1] ? 1 : 2;
  const Index start = cascade.isBackward ? count - 1 : 0;
  Pair pair{{}, {}, count, cascade.isBackward ? -1 : 1};
  for (int i = 0; i < 2; ++i) {
    const auto [plane, row] = lanes[i];
    if (dtype == DType::Float64) {
      pair.in[i] = static_cast<const double*>(plane->in) + row * length + first + start;
      pair.out[i] = static_cast<double*>(plane->out) + row * length + first + start;
      continue;
    }
    pair.in[i] = pair.out[i] = room + i % distinct * kBlock + start;
    if (i < distinct) {
      convert(count, DType::Float64, room + i * kBlock, dtype,
              static_cast<const float*>(plane->in) + row * length + first);
    }
  }
  runCascade(cascade, states, pair);
  for (int i = 0; i < distinct && dtype != DType::Float64; ++i) {
    convert(count, dtype, static_cast<float*>(lanes[i].plane->out) + lanes[i].row * length + first,
            DType::Float64, room + i * kBlock);
  }
}

}  // namespace

void filterRecursively(const Cascade& cascade, DType dtype, Index rows, Index length,
                       std::span<const FilteredPlane> planes) {
  const Index order = cascade.order, stateCount = cascade.sections * order;
  const bool isComplex = planes.size() == 2;
  const auto doPairs = [&](Index begin, Index end, Doubles* scratch) {
    Doubles* const states = scratch + kBlock;
    for (Index pair = begin; pair < end; ++pair) {
      const std::array<Lane, 2> lanes{
          Lane{&planes.front(), isComplex ? pair : 2 * pair},
          Lane{&planes.back(), isComplex ? pair : std::min(2 * pair + 1, rows - 1)}};
      const auto saved = [&](int lane, Index i) -> double& {
        return lanes[lane].plane->states[(i / order * rows + lanes[lane].row) * order + i % order];
      };
      const bool isSaved = planes.front().states != nullptr;
      for (Index i = 0; i < stateCount; ++i)
        states[i] = isSaved ? Doubles{saved(0, i), saved(1, i)} : Doubles{};
      for (Index done = 0; done < length; done += kBlock) {
        const Index count = std::min(kBlock, length - done);
        filterBlock(cascade, dtype, lanes, length,
                    cascade.isBackward ? length - done - count : done, count, states,
                    reinterpret_cast<double*>(scratch));
      }
      for (Index i = 0; isSaved && i < stateCount; ++i) {
        saved(0, i) = states[i][0];
        saved(1, i) = states[i][1];
      }
    }
  };
  parallelFor<Doubles>(isComplex ? rows : ceilDiv(rows, 2), 2.0 * stateCount * length,
                       kBlock + Int{stateCount}, doPairs);
}

}  // namespace argand::compute
