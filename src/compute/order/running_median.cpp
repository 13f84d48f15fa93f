#include "compute/order/running_median.h"

#include "compute/order/sorted_block.h"

namespace argand::compute {
namespace {

/// The position in a line of `length` that its endless mirror image has at `place`.
struct Mirrored {
  Index position, step;

  [[gnu::noinline]] Mirrored(Int place, Int length) {
    const Int phase = (place % (2 * length) + 2 * length) % (2 * length);
    position = static_cast<Index>(phase < length ? phase : 2 * length - 1 - phase);
    step = phase < length ? 1 : -1;
  }
};

template <class Key>
[[gnu::noinline]] void copyMirrored(Line<const Key> line, Index length, Int first, Index count,
                                    Line<Key> to) {
  for (Index done = 0, run = 0; done < count; done += run) {
    const auto [position, step] = Mirrored(first + done, length);
    run = std::min(count - done, step > 0 ? length - position : position + 1);
    copyLine<Key>({line.first + position * line.stride, step * line.stride}, run,
                  {to.first + done * to.stride, to.stride});
  }
}

/// Cuts the lines into stretches of about equal length. Those of neighbouring lines are numbered in
/// a row, since they may share cache lines.
class Stretches {
 public:
  struct Stretch {
    Index line, first, length;
  };

  Stretches(const AxisView& view, Int longest)
      : view_(view),
        length_(ceilDiv(view.length, ceilDiv(view.length, longest))),
        perLine_(ceilDiv(view.length, length_)) {}

  [[nodiscard]] Index count() const { return view_.outer * perLine_ * view_.inner; }
  [[nodiscard]] Index length() const { return length_; }

  [[gnu::noinline]] Stretch operator[](Index i) const {
    const Index band = i / view_.inner, first = band % perLine_ * length_;
    return {band / perLine_ * view_.inner + i % view_.inner, first,
            std::min(length_, view_.length - first)};
  }

 private:
  AxisView view_;
  Index length_, perLine_;
};

/// Keeps a sorted window in each lane. At step t, `samples[t]` leaves it and `samples[t + size]`
/// enters, and the median replaces the first. No branch depends on the keys.
template <class Keys>
[[gnu::noinline]] void slideSortedWindows(Keys* window, Keys* samples, Index size, Index steps) {
  const Keys least = Keys{} + kLeastKey<simd::LaneOf<Keys>>;
  for (Index t = 0; t < steps; ++t) {
    const Keys leaving = samples[t], entering = samples[t + size];
    Keys before = least, slot = window[0];
    for (Index i = 0; i < size; ++i) {
      const Keys after = window[i + 1], staying = slot < leaving ? slot : after;
      const Keys smaller = staying < entering ? staying : entering;
      window[i] = smaller > before ? smaller : before;
      before = staying;
      slot = after;
    }
    samples[t] = window[size / 2];
  }
}

/// The work for each value grows with `size`, but it is little for the usual ones.
template <class Key>
void filterInLanes(DType dtype, const AxisView& view, Index size, const Key* in, Key* out) {
  using Keys = simd::Vec<Key>;
  constexpr int kLanes = simd::kLanes<Key>;
  // A single line is cut, so that no lane is idle.
  const Int perLane = ceilDiv(Int{view.outer} * view.length * view.inner, kLanes);
  const Stretches stretches(view, std::min<Int>(perLane, 2048));
  // The windows start full of the greatest key, which leaves them during the first `size` steps.
  const Index filled = 2 * size + 1, steps = stretches.length() + size - 1;

  const auto doGroups = [&](Index begin, Index end, Keys* window) {
    const KeyCoding<Key> coding(dtype);
    Keys* const samples = window + size + 1;
    auto* const inputs = reinterpret_cast<Key*>(samples + size);
    auto* const medians = reinterpret_cast<Key*>(samples + size - 1);
    for (Index first = begin * kLanes; first < end * kLanes; first += kLanes) {
      const Index lanes = std::min<Index>(kLanes, stretches.count() - first);
      std::array<Stretches::Stretch, kLanes> group;
      for (Index lane = 0; lane < lanes; ++lane) {
        group[lane] = stretches[first + lane];
        copyMirrored<Key>(lineOf(in, view, group[lane].line), view.length,
                          group[lane].first - size / 2, steps, {inputs + lane, kLanes});
      }
      std::fill_n(window, filled, Keys{} + kGreatestKey<Key>);
      coding.encode(inputs, steps * kLanes, inputs);
      slideSortedWindows(window, samples, size, steps);
      coding.decode(medians, stretches.length() * kLanes);
      for (Index lane = 0; lane < lanes; ++lane) {
        const auto [line, start, length] = group[lane];
        copyLine<Key>({medians + lane, kLanes}, length,
                      lineOf(out + start * view.inner, view, line));
      }
    }
  };
  parallelFor<Keys>(ceilDiv(stretches.count(), kLanes), (2.0 * size + 16) * steps, filled + steps,
                    doGroups);
}

/// Suomela's method ("Median filtering is equivalent to sorting", 2014): a window is the end of one
/// sorted block and the start of the next. The work for each value does not grow with `size`. It
/// writes `values` or `positions`, whichever is given.
template <class Key>
void filterInBlocks(DType dtype, const AxisView& view, Index size, const Key* in, Key* values,
                    std::int32_t* positions) {
  const Stretches stretches(view, 16 * Int{size} + 2048);
  const auto doStretches = [&](Index begin, Index end, std::byte* scratch) {
    const KeyCoding<Key> coding(dtype);
    ScratchLayout layout(scratch);
    SortedBlock<Key> older(size, layout), newer(size, layout);
    for (Index i = begin; i < end; ++i) {
      const auto [number, first, length] = stretches[i];
      const Line<const Key> line = lineOf(in, view, number);
      const Index offset = line.first - in + first * line.stride;
      // The first window is all of a block. The older one is then empty.
      Int start = Int{first} - size / 2 - size;
      older.clear();
      for (Int done = 1 - size; done < length;) {
        copyMirrored<Key>(line, view.length, start += size, size, {newer.input(), 1});
        coding.encode(newer.input(), size, newer.input());
        newer.sortAndEmpty();
        for (Index t = 0; t < size && done < length; ++t, ++done) {
          Int place = start + slide(older, newer, t);
          if (done < 0) continue;
          if (place < 0 || place >= view.length) place = Mirrored(place, view.length).position;
          const Index at = offset + static_cast<Index>(done) * line.stride;
          if (positions != nullptr) positions[at] = static_cast<std::int32_t>(place);
          if (values != nullptr) values[at] = line.first[place * line.stride];
        }
        std::swap(older, newer);
      }
    }
  };
  ScratchLayout layout;
  const SortedBlock<Key> measured(size, layout);
  parallelFor<std::byte>(stretches.count(), 80.0 * (stretches.length() + Int{size}),
                         2 * layout.bytes(), doStretches);
}

}  // namespace

void runningMedian(DType dtype, const AxisView& view, Index size, const void* in, void* out) {
  dispatchKey(dtype, [&]<class Key> {
    const auto* const from = static_cast<const Key*>(in);
    auto* const to = static_cast<Key*>(out);
    // WebAssembly has no minimum of 64-bit integers, so their lanes are slower too.
    constexpr Index kLargestInLanes = sizeof(Key) == 4 ? 127 : 31;
    if (size <= kLargestInLanes) return filterInLanes(dtype, view, size, from, to);
    filterInBlocks(dtype, view, size, from, to, nullptr);
  });
}

void runningMedianPositions(DType dtype, const AxisView& view, Index size, const void* in,
                            std::int32_t* out) {
  dispatchKey(dtype, [&]<class Key> {
    filterInBlocks<Key>(dtype, view, size, static_cast<const Key*>(in), nullptr, out);
  });
}

}  // namespace argand::compute
