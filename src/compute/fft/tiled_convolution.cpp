#include "compute/fft/tiled_convolution.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <optional>

#include "compute/convert.h"
#include "compute/fft/plans.h"
#include "compute/magnitudes.h"
#include "core/scratch_layout.h"

namespace argand::compute {
namespace {

// A transform may leave doubts again, so it counts as this many blocks of overlap-save.
constexpr double kRetryWeight = 4;

// A tile that would fit a shorter transform is summed directly.
constexpr Index kShortest = 256;

struct Interval {
  Index begin, end;

  [[nodiscard]] Index size() const { return end - begin; }

  void narrowTo(Index low, Index high) { *this = {std::max(begin, low), std::min(end, high)}; }
};

using Strides = std::array<Index, kMaxRank>;

/// An interval on each axis. Its lines run along the last one.
struct Box {
  int rank;
  std::array<Interval, kMaxRank> sides{};

  [[nodiscard]] Index width() const { return sides[rank - 1].size(); }

  [[nodiscard]] Index lines() const {
    Index count = 1;
    for (int axis = 0; axis < rank - 1; ++axis) count *= sides[axis].size();
    return count;
  }

  /// Its strides as a dense array.
  [[nodiscard]] Strides strides() const {
    Strides result{};
    result[rank - 1] = 1;
    for (int axis = rank - 1; axis > 0; --axis)
      result[axis - 1] = result[axis] * sides[axis].size();
    return result;
  }

  /// How far a line's start is from the box's corner, in an array with these strides.
  [[nodiscard]] Index offsetOf(Index line, const Strides& strides) const {
    Index offset = 0;
    for (int axis = rank - 2; axis >= 0; line /= sides[axis--].size())
      offset += line % sides[axis].size() * strides[axis];
    return offset;
  }

  /// How far it is from the array's first element.
  [[nodiscard]] Index positionOf(Index line, const Strides& strides) const {
    Index position = offsetOf(line, strides);
    for (int axis = 0; axis < rank; ++axis) position += sides[axis].begin * strides[axis];
    return position;
  }

  /// How many elements there are from its first to its last.
  [[nodiscard]] Index reach(const Strides& strides) const {
    return offsetOf(lines() - 1, strides) + width();
  }
};

/// The products of these samples and taps that belong to these outputs.
struct Terms {
  Box outputs, taps, samples;
};

/// Shrinks a box around the positions in an array at which `isSet`, and says whether there are any.
template <class IsSet>
bool shrink(Box& box, const Strides& strides, const IsSet& isSet) {
  const int last = box.rank - 1;
  Box bounds{box.rank};
  bounds.sides.fill({kMaxElements, 0});
  const auto include = [&](int axis, Index offset) {
    const Index at = box.sides[axis].begin + offset;
    Interval& side = bounds.sides[axis];
    side = {std::min(side.begin, at), std::max(side.end, at + 1)};
  };
  for (Index line = 0, lines = box.lines(); line < lines; ++line) {
    const Index position = box.positionOf(line, strides);
    Index begin = 0, end = box.width();
    while (begin < end && !isSet(position + begin)) ++begin;
    if (begin == end) continue;
    while (!isSet(position + end - 1)) --end;
    include(last, begin);
    include(last, end - 1);
    Index rest = line;
    for (int axis = last - 1; axis >= 0; rest /= box.sides[axis--].size())
      include(axis, rest % box.sides[axis].size());
  }
  box = bounds;
  return bounds.sides[last].end > 0;
}

Box wholeBoxOf(std::span<const ConvolvedAxis> axes, Index ConvolvedAxis::* extent) {
  Box box{static_cast<int>(axes.size())};
  for (int axis = 0; axis < box.rank; ++axis) box.sides[axis] = {0, axes[axis].*extent};
  return box;
}

Box paddedOutputsOf(const DoubtfulOutputs& problem) {
  Box box = wholeBoxOf(problem.axes, &ConvolvedAxis::count);
  for (int axis = 1; axis < box.rank; ++axis) box.sides[axis].end = problem.pitches[axis];
  return box;
}

/// One real plane of one row of a batch.
struct Plane {
  Plane(DType dtype, const void* batch, const Box& whole, Index row)
      : dtype(realOf(dtype)),
        strides(whole.strides()),
        start(row * whole.reach(strides)),
        batch(batch) {}

  [[nodiscard]] void* at(Index position) const {
    return static_cast<std::byte*>(const_cast<void*>(batch)) +
           static_cast<std::size_t>(start + position) * planeElementBytes(dtype);
  }

  [[nodiscard]] bool isZero(Index position) const {
    return dtype == DType::Float64 ? static_cast<const double*>(batch)[start + position] == 0
                                   : static_cast<const float*>(batch)[start + position] == 0;
  }

  /// Copies a box of it to doubles with other strides, and zeros between its lines.
  void gather(const Box& box, const Strides& toStrides, double* to) const {
    if (box.rank > 1) std::fill_n(to, box.reach(toStrides), 0.0);
    for (Index line = 0, lines = box.lines(); line < lines; ++line) {
      convertOrCopy(box.width(), DType::Float64, to + box.offsetOf(line, toStrides), dtype,
                    at(box.positionOf(line, strides)));
    }
  }

  DType dtype;
  Strides strides;
  Index start;
  const void* batch;
};

/// The copies on which one tile is computed. Each has room for the longest transform.
struct TileArrays {
  TileArrays(ScratchLayout& layout, Index length)
      : samples(layout.take<double>(length)),
        taps(layout.take<double>(length)),
        sums(layout.take<double>(length)),
        totals(layout.take<double>(length)),
        doubts(layout.take<std::uint8_t>(length)),
        transformScratch(
            layout.take<std::byte>(checkedScratchBytes(flat({1, 1, 0, 1}, length), {}))) {}

  [[nodiscard]] OverlapSave flat(const ConvolvedAxis& axis, Index length) const {
    return {axis, length, rowAt(samples), rowAt(taps), DType::Float64, {sums, sums}};
  }

  double *samples, *taps, *sums, *totals;
  std::uint8_t* doubts;
  void* transformScratch;
};

}  // namespace

/// Adds the convolution of one plane of a signal with one of a kernel to one plane of the result.
///
/// The doubts serve as levels here. A tile that is `level` failed transforms deep has to add its
/// terms to the outputs whose level is at least that.
class TiledConvolver::Tiles {
 public:
  const TiledConvolver& owner;
  std::span<const ConvolvedAxis> axes;
  const TileArrays& arrays;
  Plane signal, kernel, result;
  std::uint8_t* levels;
  double sign;
  bool hasFiniteTaps;

  /// Only a transform shorter than `failedLength` is worth trying.
  void add(const Terms& terms, int level, Index failedLength) const {
    const std::optional<Tile> tile = tileOf(terms, level);
    if (!tile) return;
    if (tile->volume <= owner.longest_) {
      const auto length = static_cast<Index>(std::bit_ceil(static_cast<unsigned>(tile->volume)));
      const Index wanted =
          countNearSet(arrays.doubts, markWanted(*tile, level, tile->outputs.strides()));
      if (wanted == 0) return;
      const double few = blockCost(length) / tile->directCost;
      if (length < kShortest || wanted <= kRetryWeight * few) return addDirectly(*tile, level);
      if (length < failedLength) {
        addByFft(*tile, level++, length, few);
        failedLength = length;
      }
    }
    addHalves(*tile, level, failedLength);
  }

 private:
  struct Tile : Terms {
    /// The convolution of its boxes alone.
    std::array<ConvolvedAxis, kMaxRank> axes{};

    /// Operands with the strides of this box can be convolved end to end, as along one axis.
    Box padded = outputs;
    double volume = 1;

    /// For each output, in multiply-adds of float32.
    double directCost = 2;
  };

  /// Leaves out the outputs that are not wanted, and all that has no term. Nothing, if none is
  /// left.
  [[nodiscard]] std::optional<Tile> tileOf(Terms terms, int level) const {
    const auto isWanted = [&](Index position) { return levels[position] >= level; };
    if (!shrink(terms.outputs, result.strides, isWanted) || !dropUnmet(terms)) return {};
    const auto isNonZero = [&](Index position) { return !signal.isZero(position); };
    // Zero times infinity is NaN.
    if (hasFiniteTaps && !(shrink(terms.samples, signal.strides, isNonZero) && dropUnmet(terms)))
      return {};
    Tile tile{terms};
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
      const Interval outputs = terms.outputs.sides[axis], taps = terms.taps.sides[axis],
                     samples = terms.samples.sides[axis];
      const Index first = axes[axis].first + outputs.begin - taps.begin - samples.begin;
      tile.axes[axis] = {samples.size(), taps.size(), first, outputs.size()};
      tile.padded.sides[axis] = {0, outputs.size() - 1 + taps.size()};
      tile.volume *= tile.padded.sides[axis].size();
      tile.directCost *= std::min(samples.size(), taps.size());
    }
    return tile;
  }

  /// Narrows each of the three boxes to what the other two reach, and says whether a term is left.
  bool dropUnmet(Terms& terms) const {
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
      Interval &outputs = terms.outputs.sides[axis], &taps = terms.taps.sides[axis],
               &samples = terms.samples.sides[axis];
      const Index first = axes[axis].first;
      outputs.narrowTo(samples.begin + taps.begin - first, samples.end + taps.end - 1 - first);
      if (outputs.size() <= 0) return false;
      const Index lowest = first + outputs.begin, highest = first + outputs.end - 1;
      taps.narrowTo(lowest - (samples.end - 1), highest + 1 - samples.begin);
      samples.narrowTo(lowest - (taps.end - 1), highest + 1 - taps.begin);
    }
    return true;
  }

  /// Copies the tile's totals so far, and sets the doubts of those that want its terms. A total
  /// that is NaN stays so, and wants none. Returns the number of doubts written.
  Index markWanted(const Tile& tile, int level, const Strides& strides) const {
    const Box& outputs = tile.outputs;
    result.gather(outputs, strides, arrays.totals);
    std::memset(arrays.doubts, 0, outputs.reach(strides));
    for (Index line = 0, lines = outputs.lines(); line < lines; ++line) {
      const std::uint8_t* const own = levels + outputs.positionOf(line, result.strides);
      const Index at = outputs.offsetOf(line, strides);
      for (Index i = 0; i < outputs.width(); ++i)
        arrays.doubts[at + i] = own[i] >= level && !std::isnan(arrays.totals[at + i]) ? 1 : 0;
    }
    return outputs.reach(strides);
  }

  /// Adds the sums that are wanted and not in doubt, and raises the level of those in doubt.
  void keepSums(const Tile& tile, int level, const Strides& strides) const {
    const Box& outputs = tile.outputs;
    for (Index line = 0, lines = outputs.lines(); line < lines; ++line) {
      const Index position = outputs.positionOf(line, result.strides);
      const Index at = outputs.offsetOf(line, strides);
      std::uint8_t* const own = levels + position;
      for (Index i = 0; i < outputs.width(); ++i) {
        if (own[i] < level) continue;
        own[i] = level + arrays.doubts[at + i];
        if (own[i] == level) arrays.totals[at + i] += sign * arrays.sums[at + i];
      }
      convertOrCopy(outputs.width(), result.dtype, result.at(position), DType::Float64,
                    arrays.totals + at);
    }
  }

  void addDirectly(const Tile& tile, int level) const {
    signal.gather(tile.samples, tile.samples.strides(), arrays.samples);
    kernel.gather(tile.taps, tile.taps.strides(), arrays.taps);
    convolveDirectly(std::span(tile.axes).first(axes.size()), rowAt(arrays.samples),
                     rowAt(arrays.taps), arrays.doubts, arrays.sums);
    const Strides strides = tile.outputs.strides();
    std::memset(arrays.doubts, 0, tile.outputs.reach(strides));
    keepSums(tile, level, strides);
  }

  /// No probe is tried for only a `few` doubts.
  void addByFft(const Tile& tile, int level, Index length, double few) const {
    const Strides strides = tile.padded.strides();
    signal.gather(tile.samples, strides, arrays.samples);
    kernel.gather(tile.taps, strides, arrays.taps);
    ConvolvedAxis flat{tile.samples.reach(strides), tile.taps.reach(strides), 0,
                       markWanted(tile, level, strides)};
    for (int axis = 0; axis < std::ssize(axes); ++axis)
      flat.first += tile.axes[axis].first * strides[axis];
    const auto halvings = std::countr_zero(static_cast<unsigned>(owner.longest_ / length));
    const Check check{
        .tolerance = owner.tolerance_, .few = few, .inDouble = owner.transforms_[halvings]};
    convolveByCheckedFft(arrays.flat(flat, length), check, arrays.doubts, arrays.transformScratch);
    keepSums(tile, level, strides);
  }

  /// Halves the longest side of the outputs or the taps.
  void addHalves(Terms terms, int level, Index failedLength) const {
    Interval* longest = terms.outputs.sides.data();
    for (Box* box : {&terms.outputs, &terms.taps}) {
      for (Interval& side : std::span(box->sides).first(box->rank)) {
        if (side.size() > longest->size()) longest = &side;
      }
    }
    const auto [begin, end] = *longest;
    const Index middle = begin + (end - begin) / 2;
    for (const Interval half : {Interval{begin, middle}, Interval{middle, end}}) {
      *longest = half;
      add(terms, level, failedLength);
    }
  }
};

void doubtAll(const DoubtfulOutputs& problem) {
  const Box kept = wholeBoxOf(problem.axes, &ConvolvedAxis::count), all = paddedOutputsOf(problem);
  const Strides strides = all.strides();
  const Index size = all.reach(strides);
  std::memset(problem.doubts, kept.rank == 1 ? 1 : 0, problem.batch() * size);
  for (Index row = 0; kept.rank > 1 && row < problem.batch(); ++row) {
    for (Index line = 0, lines = kept.lines(); line < lines; ++line)
      std::memset(problem.doubts + row * size + kept.offsetOf(line, strides), 1, kept.width());
  }
}

TiledConvolver::TiledConvolver(Index length, double tolerance)
    : longest_(static_cast<Index>(std::bit_floor(static_cast<unsigned>(length)))),
      tolerance_(tolerance) {
  for (Index shorter = longest_; shorter >= kShortest; shorter /= 2)
    transforms_.push_back(planOf<RealFft, double>(shorter));
}

Int TiledConvolver::scratchBytes() const {
  ScratchLayout layout;
  [[maybe_unused]] const TileArrays arrays(layout, longest_);
  return layout.bytes();
}

Int TiledConvolver::tableBytes() const {
  Int bytes = 0;
  for (const auto& transform : transforms_) bytes += transform->bytes();
  return bytes;
}

void TiledConvolver::run(const DoubtfulOutputs& problem, void* scratch) const {
  ScratchLayout layout(scratch);
  const TileArrays arrays(layout, longest_);
  const auto& [axes, pitches, signals, kernels, dtype, out, doubts] = problem;
  const Box samples = wholeBoxOf(axes, &ConvolvedAxis::samples);
  const Box taps = wholeBoxOf(axes, &ConvolvedAxis::taps), padded = paddedOutputsOf(problem);
  const Index size = padded.reach(padded.strides());
  for (int plane = 0; plane < planeCount(dtype); ++plane) {
    dispatchFloat(realOf(dtype), [&]<class T> {
      T* const values = static_cast<T*>(out[plane]);
      for (Index i = 0, end = problem.batch() * size; i < end; ++i)
        values[i] = doubts[i] != 0 ? 0 : values[i];
    });
  }
  for (Index row = 0; row < problem.batch(); ++row) {
    for (int ofSignal = 0; ofSignal < planeCount(signals.dtype); ++ofSignal) {
      for (int ofKernel = 0; ofKernel < planeCount(kernels.dtype); ++ofKernel) {
        const Plane kernel(kernels.dtype, kernels.planes[ofKernel], taps, row % kernels.count);
        const double norm = dispatchFloat(kernel.dtype, [&]<class T> {
          return magnitudesOf(static_cast<const T*>(kernel.at(0)), taps.reach(kernel.strides)).norm;
        });
        // Like parts multiply to the real part, and unlike ones to the imaginary part.
        const Tiles tiles{*this,
                          axes,
                          arrays,
                          {signals.dtype, signals.planes[ofSignal], samples, row % signals.count},
                          kernel,
                          {dtype, out[ofSignal ^ ofKernel], padded, row},
                          doubts + row * size,
                          ofSignal + ofKernel == 2 ? -1.0 : 1.0,
                          std::isfinite(norm)};
        tiles.add({padded, taps, samples}, 1, kMaxElements);
      }
    }
  }
}

}  // namespace argand::compute
