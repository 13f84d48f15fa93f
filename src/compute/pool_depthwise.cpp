#include "compute/pool_depthwise.h"

#include <tuple>

#include "compute/epilogue_stage.h"
#include "compute/finite.h"
#include "core/block.h"
#include "core/parallel.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::unrolled;

// Seven sums and five weights fit the registers, and seven divides the widths of most networks.
constexpr int kPixels = 7;

// Groups of several taps cover a whole filter row, even where it lies on the padding.
constexpr Index kMostGroupedTaps = 128;

constexpr float identityOf(WindowOp kind) {
  const bool isMax = kind == WindowOp::Max || kind == WindowOp::Dilation;
  return isMax ? -std::numeric_limits<float>::infinity() : 0;
}

/// The work for kPixels neighbouring outputs. Taps are handled in groups that are adjacent in a
/// filter row, so that one loaded input serves several outputs. For each group, the indirection
/// table holds a pointer to its weights and then one to each input pixel that it covers. A pixel on
/// the padding points to a row of the operation's identity value. The taps that are left over in
/// each row come last, as groups of one.
struct Strip {
  const float** table;
  const float** leftOver;
  const float** tableEnd;
  Index shift;  // added to every input, so that a table without padding serves the next strip too
  Index channels;
  Index tapStep, outStep;  // from one tap's weights, and one pixel's output, to the next
  Index pixels;
  bool storesWhole;  // no pixel is missing, and whole vectors spill only into later pixels
  float* out;
  const EpilogueStage* stage;
};

/// Adds the groups in [group, end) of the table to the totals of one vector of channels.
template <WindowOp Kind, int Taps, int Stride>
ARGAND_INLINE void addGroups(const float** group, const float** end, Index channel, Index offset,
                             Index tapStep, Index pixels, std::array<Floats, kPixels>& totals) {
  constexpr int kInputs = (kPixels - 1) * Stride + Taps;
  constexpr bool kHasWeights = Kind == WindowOp::Depthwise || Kind == WindowOp::Dilation;
  for (; group != end; group += 1 + kInputs) {
    std::array<Floats, Taps> weights{};
    if constexpr (kHasWeights) {
      unrolled<Taps>(
          [&](int tap) { weights[tap] = simd::load(group[0] + tap * tapStep + channel); });
    }
    simd::anyOf<kInputs>([&](int x) __attribute__((always_inline)) {
      const Floats value = simd::load(group[1 + x] + offset);
      unrolled<Taps>([&](int tap) __attribute__((always_inline)) {
        if (x < tap || (x - tap) % Stride != 0 || (x - tap) / Stride >= kPixels) return;
        Floats& total = totals[(x - tap) / Stride];
        if constexpr (Kind == WindowOp::Depthwise) total = simd::madd(value, weights[tap], total);
        if constexpr (Kind == WindowOp::Sum) total += value;
        if constexpr (Kind == WindowOp::Max) total = simd::max(total, value);
        if constexpr (Kind == WindowOp::Dilation) total = simd::max(total, value + weights[tap]);
      });
      constexpr int kInputsPerBlock = Taps > 3 ? 2 : 3;
      if (Taps == 1 || (x + 1) % kInputsPerBlock != 0 || x + 2 >= kInputs) return false;
      // A short strip stops early, and that branch ends a block too. With three taps it costs more
      // than it saves.
      if (Taps > 3) return (pixels - 1) * Stride + Taps <= x + 1;
      std::apply([&](auto... sums) { simd::scheduleHere(group, x, sums...); }, totals);
      return false;
    });
  }
}

template <WindowOp Kind, int Taps, int Stride>
[[gnu::noinline]] void computeStrip(const Strip& strip) {
  const Index channels = strip.channels;
  const Index tapStep = strip.tapStep, outStep = strip.outStep;
  const Index lastVector = std::max<Index>(channels - 4, 0);
  for (Index next = 0; next < channels; next += 4) {
    const Index channel = std::min(next, lastVector);
    auto totals = simd::repeated<kPixels>(simd::splat(identityOf(Kind)));
    const Index offset = channel + strip.shift;
    if constexpr (Taps > 1)
      addGroups<Kind, Taps, Stride>(strip.table, strip.leftOver, channel, offset, tapStep,
                                    strip.pixels, totals);
    // Groups of three serve only filters of that width, which leave nothing over.
    if constexpr (Taps != 3)
      addGroups<Kind, 1, 1>(strip.leftOver, strip.tableEnd, channel, offset, tapStep, strip.pixels,
                            totals);
    if constexpr (Kind == WindowOp::Depthwise) {
      const auto noResidual = [](int) -> const float* { __builtin_unreachable(); };
      applyStage<1>(strip.stage, channel, noResidual, totals);
    }
    float* out = strip.out + channel;
    if (strip.storesWhole) [[likely]] {
      unrolled<kPixels>([&](int i) { simd::store(out + i * outStep, totals[i]); });
    } else if (channels >= 4) {
      unrolled<kPixels>([&](int i) {
        if (i < strip.pixels) simd::store(out + i * outStep, totals[i]);
      });
    } else {
      const std::array<Floats, kPixels> copy = totals;
      for (Index i = 0; i < strip.pixels; ++i)
        simd::storeUpTo(out + i * outStep, copy[i], channels - channel);
    }
  }
}

/// Pooling of a strip one pixel at a time, for `Channels` or more and groups of one tap. It
/// shares no loads between pixels, but reads memory in order and needs few pointers.
template <WindowOp Kind, Index Channels>
[[gnu::noinline]] void computePixels(const Strip& strip) {
  constexpr int kVectors = Channels / 4;
  const Index channels = strip.channels, shift = strip.shift, outStep = strip.outStep;
  const float **table = strip.table + 1, **const last = table + strip.pixels;
  const Index length = strip.tableEnd - strip.table;
  for (float* out = strip.out; table != last; ++table, out += outStep) {
    for (Index next = 0; next < channels; next += Channels) {
      const Index channel = std::min(next, channels - Channels), offset = shift + channel;
      auto totals = simd::repeated<kVectors>(simd::constant<identityOf(Kind)>);
      for (const float **entry = table, **end = table + length; entry != end;
           entry += 1 + kPixels) {
        const float* in = *entry + offset;
        unrolled<kVectors>([&](int i) {
          const Floats value = simd::load(in + 4 * i);
          totals[i] = Kind == WindowOp::Max ? simd::max(totals[i], value) : totals[i] + value;
          if (kVectors > 4 && i == 3)
            simd::scheduleHere(entry, 0, totals[0], totals[1], totals[2], totals[3]);
        });
      }
      unrolled<kVectors>([&](int i) { simd::store(out + channel + 4 * i, totals[i]); });
    }
  }
}

struct StripKernel {
  void (*run)(const Strip&);
  int taps, stride;
  bool readsInOrder = false;
  Index mostPixels = kPixels;  // of a strip
};

template <WindowOp Kind, int Taps, int Stride>
constexpr StripKernel kKernel{computeStrip<Kind, Taps, Stride>, Taps, Stride};

template <WindowOp Kind>
StripKernel poolingKernel(Index channels) {
  if (channels < 16) return kKernel<Kind, 1, 1>;
  return {channels < 32 ? computePixels<Kind, 16> : computePixels<Kind, 32>, 1, 1, true};
}

/// A kernel for groups of one tap serves any filter. Wider groups load fewer inputs.
StripKernel kernelFor(WindowOp kind, const Window& window, const float* weights) {
  using enum WindowOp;
  const WindowAxis& width = window.width();
  const Index channels = window.channels;
  if (kind == Sum) return poolingKernel<Sum>(channels);
  if (kind == Max) return poolingKernel<Max>(channels);
  if (kind == Dilation) return kKernel<Dilation, 1, 1>;
  // Strips read zeros for the padding beside a row, and zero times infinity is NaN. The table of a
  // single pixel leaves the padding out.
  const Index taps = window.depth().filter * window.height().filter * width.filter;
  if (width.isPadded() && !areAllFinite({weights, weights + taps * channels}))
    return {.run = kKernel<Depthwise, 1, 1>.run, .taps = 1, .stride = 1, .mostPixels = 1};
  if (width.dilation == 1 && width.stride <= 2) {
    if (width.filter == 3)
      return width.stride == 1 ? kKernel<Depthwise, 3, 1> : kKernel<Depthwise, 3, 2>;
    if (width.filter >= 5 && width.filter <= kMostGroupedTaps)
      return width.stride == 1 ? kKernel<Depthwise, 5, 1> : kKernel<Depthwise, 5, 2>;
  }
  return kKernel<Depthwise, 1, 1>;
}

/// Where the pixels of the input, the filter or the output lie, by the rows that strips run along.
struct Grid {
  Index rowsPerImage, imageStep, rowStep, pixelStep;

  Grid(const Window& window, Index WindowAxis::* extent, bool isTransposed)
      : rowsPerImage(isTransposed ? window.height().*extent : 1),
        imageStep(rowsPerImage * (window.width().*extent) * window.channels),
        rowStep(window.channels),
        pixelStep(rowsPerImage * window.channels) {}

  [[nodiscard]] Index startOf(Index row) const {
    if (rowsPerImage <= 1) return row * imageStep;
    return row / rowsPerImage * imageStep + row % rowsPerImage * rowStep;
  }
};

/// Whether strips would be much fuller down the columns of a narrow image than along its rows.
bool suitsColumns(const Window& window) {
  const auto fullness = [](const WindowAxis& axis) {
    return static_cast<double>(axis.output) / static_cast<double>(roundUp(axis.output, kPixels));
  };
  const WindowAxis& depth = window.depth();
  const bool isImage = depth.input == 1 && depth.filter == 1 && depth.output == 1;
  return isImage && fullness(window.height()) > 1.3 * fullness(window.width());
}

struct Job {
  const Window& window;
  const Grid &inputs, &taps;
  StripKernel kernel;
  const float* in;
  const float* weights;
  const float* padding;

  /// Writes the entries for groups of `size` taps within `range`, and returns their end.
  const float** fillGroups(Index row, Index first, Index pixels, WindowAxis::Range range,
                           Index size, const float** entry) const {
    if (range.begin >= range.end) return entry;
    const WindowAxis& width = window.width();
    // A group of several taps has an entry for every input, and a single tap one for each output.
    const Index step = size > 1 ? 1 : width.stride, stride = size > 1 ? width.stride : 1;
    const Index used = (pixels - 1) * stride + size, count = (kPixels - 1) * stride + size;
    window.forEachRowInside(row, [&](Index inputRow, Index filterRow) {
      const float* pixelsOfRow = in + inputs.startOf(inputRow);
      for (Index tap = range.begin; tap < range.end; tap += size) {
        *entry++ =
            weights != nullptr ? weights + taps.startOf(filterRow) + tap * taps.pixelStep : nullptr;
        for (Index i = 0, x = width.position(first, tap); i < count; ++i, x += i < used ? step : 0)
          *entry++ = x >= 0 && x < width.input ? pixelsOfRow + x * inputs.pixelStep : padding;
      }
    });
    return entry;
  }

  /// Fills the indirection table for the strip that starts at pixel `first`.
  void fillTable(Index row, Index first, Strip& strip) const {
    const WindowAxis& width = window.width();
    const Index pixels = strip.pixels;
    const Index grouped = kernel.taps > 1 ? width.filter - width.filter % kernel.taps : 0;
    strip.leftOver = fillGroups(row, first, pixels, {0, grouped}, kernel.taps, strip.table);
    strip.tableEnd = strip.leftOver;
    if (grouped == width.filter) return;
    const WindowAxis::Range rest{std::max(grouped, width.tapsInside(first + pixels - 1).begin),
                                 std::min(width.filter, width.tapsInside(first).end)};
    strip.tableEnd = fillGroups(row, first, pixels, rest, 1, strip.leftOver);
  }

  /// Strips read in an order that the processor's prefetcher cannot follow, so the input rows that
  /// this output row is the first to use are touched in plain order first.
  void prefetch(Index row, Index& untouchedRow) const {
    const Index rowLength = window.width().input * window.channels;
    window.forEachRowInside(row, [&](Index inputRow, Index) {
      if (inputRow < untouchedRow) return;
      untouchedRow = inputRow + 1;
      simd::prefetch(in + inputRow * rowLength, rowLength);
    });
  }

  void computeRow(Index row, Strip strip) const {
    const WindowAxis& width = window.width();
    bool canReuse = false;
    for (Index first = 0; first < width.output;
         first += strip.pixels, strip.out += strip.pixels * strip.outStep) {
      strip.pixels = std::min(kernel.mostPixels, width.output - first);
      const bool canSpill = strip.outStep == strip.channels && first + kPixels + 3 <= width.output;
      strip.storesWhole = strip.pixels == kPixels && (strip.channels >= 4 || canSpill);
      const bool isInside = strip.pixels == kPixels && width.position(first, 0) >= 0 &&
                            width.position(first + kPixels - 1, width.filter - 1) < width.input;
      if (canReuse && isInside) {
        strip.shift += kPixels * width.stride * inputs.pixelStep;
      } else {
        strip.shift = 0;
        fillTable(row, first, strip);
      }
      canReuse = isInside;
      kernel.run(strip);
    }
  }
};

}  // namespace

void poolOrDepthwise(WindowOp kind, const Window& given, const float* in, const float* weights,
                     const Epilogue& epilogue, float* out) {
  Window window = given;
  const bool isTransposed = suitsColumns(window);
  if (isTransposed) std::swap(window.axes[1], window.axes[2]);
  const Grid inputs(window, &WindowAxis::input, isTransposed),
      taps(window, &WindowAxis::filter, isTransposed),
      outputs(window, &WindowAxis::output, isTransposed);
  const WindowAxis& width = window.width();
  const StripKernel kernel = kernelFor(kind, window, weights);

  const auto reach = [](const WindowAxis& axis) { return Int{std::min(axis.filter, axis.input)}; };
  const Int tapsInRow =
      kernel.taps > 1 ? width.filter
                      : std::min<Int>(width.filter, width.input + Int{kPixels} * width.stride);
  // The cap keeps the table's size from overflowing. A table that large fails to be allocated.
  const Int tapCount =
      std::min(Int{1} << 32, reach(window.depth()) * reach(window.height()) * tapsInRow);
  const Index rowLength = width.output * window.channels;
  const double cycles = 0.2 * rowLength * static_cast<double>(tapCount);
  const Int paddingBytes = roundUp(Int{window.channels} * Int{sizeof(float)}, kCacheLine);
  const auto doRows = [&](Index begin, Index end, std::byte* scratch) {
    auto* padding = reinterpret_cast<float*>(scratch);
    auto* table = reinterpret_cast<const float**>(scratch + paddingBytes);
    std::fill_n(padding, paddingBytes / sizeof(float), identityOf(kind));
    const Job job{window, inputs, taps, kernel, in, weights, padding};
    // With few channels, strips read in nearly plain order.
    const bool prefetches = !kernel.readsInOrder && !isTransposed && window.channels > 4;
    for (Index row = begin, untouchedRow = 0; row < end; ++row) {
      if (prefetches) job.prefetch(row, untouchedRow);
      float* to = out + outputs.startOf(row);
      job.computeRow(row, {table, table, table, 0, window.channels, taps.pixelStep,
                           outputs.pixelStep, 0, false, to, epilogue.firstStage()});
      epilogue.finish(to, {width.output, outputs.pixelStep, 0, window.channels}, true);
    }
  };
  parallelFor<std::byte>(window.outputRows(), cycles,
                         paddingBytes + tapCount * (1 + kPixels) * Int{sizeof(float*)}, doRows);
}

void countTapsInside(const Window& window, float* counts) {
  const auto along = [](const WindowAxis& axis, Index at) {
    const WindowAxis::Range taps = axis.tapsInside(at);
    return taps.end - taps.begin;
  };
  for (Index z = 0; z < window.depth().output; ++z) {
    for (Index y = 0; y < window.height().output; ++y) {
      const Index rows = along(window.depth(), z) * along(window.height(), y);
      for (Index x = 0; x < window.width().output; ++x) {
        *counts++ = static_cast<float>(std::max<Index>(rows * along(window.width(), x), 1));
      }
    }
  }
}

}  // namespace argand::compute
