#include "ops/signal/stft.h"

#include <bit>

#include "compute/fft/stft.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/region.h"
#include "ops/signal/windows.h"

namespace argand::ops {
namespace {

using compute::PadMode;

Int fftLengthOf(const StftOptions& options) {
  requireLength("frameLength", options.frameLength);
  requireLength("frameStep", options.frameStep);
  requireLength("fftLength", options.fftLength.value_or(1));
  return options.fftLength.value_or(defaultFftLength(options.frameLength));
}

Int binCount(Int fftLength, bool isTwoSided) { return isTwoSided ? fftLength : fftLength / 2 + 1; }

Int framesIn(Int samples, Int frameLength, Int frameStep) {
  return samples < frameLength ? 0 : (samples - frameLength) / frameStep + 1;
}

Int marginOf(const StftOptions& options) { return options.center ? options.frameLength / 2 : 0; }

compute::Framing framingOf(const Shape& batch, Int samples, Int frames, const StftOptions& options,
                           PadMode padMode) {
  return {elementCount(batch),
          static_cast<Index>(samples),
          static_cast<Index>(frames),
          static_cast<Index>(options.frameLength),
          static_cast<Index>(options.frameStep),
          static_cast<Index>(marginOf(options)),
          padMode};
}

StftLayout istftLayoutOf(const Shape& spectrum, bool isTwoSided, const StftOptions& options,
                         std::optional<Int> length) {
  const Index fftLength = fftLengthOf(options);
  const Int bins = binCount(fftLength, isTwoSided);
  require(spectrum.back() == bins, "fftLength ", fftLength, " has ", bins,
          " bins, but the spectrum has shape ", spectrum,
          spectrum.back() == fftLength ? ". For a complex signal, pass onesided: false" : "");
  require(length.value_or(0) >= 0, "length must not be negative");
  const Int frames = spectrum[spectrum.size() - 2];
  const Int covered =
      frames == 0 ? 0
                  : (frames - 1) * options.frameStep + options.frameLength - 2 * marginOf(options);
  const Shape batch = subrange(spectrum, 0, std::ssize(spectrum) - 2);
  return {framingOf(batch, length.value_or(covered), frames, options, PadMode::Constant), fftLength,
          isTwoSided, joined(batch, {length.value_or(covered)})};
}

/// The transform, or its inverse, of data that has been converted to its precision.
Tensor transformFrames(const Tensor& x, const StftOptions& options, const StftLayout& layout,
                       DType result, bool isInverse) {
  const Tensor window = windowOf(options, realOf(result));
  Plan plan = dispatchFloat(realOf(result), [&]<class T> {
    const compute::FrameFft<T> fft(layout.fftLength, layout.isTwoSided);
    const auto run = [framing = layout.framing, fft, isInverse](const Memory& memory) {
      (isInverse ? compute::istft<T>
                 : compute::stft<T>)(framing, fft, memory.input<T>(1),
                                     {memory.input<T>(0, 0), memory.input<T>(0, 1)},
                                     {memory.output<T>(0, 0), memory.output<T>(0, 1)});
    };
    return Plan{.run = run, .keptBytes = fft.bytes};
  });
  return applyPlan({x, window}, {result, layout.shape}, std::move(plan));
}

}  // namespace

Int defaultFftLength(Int frameLength) {
  requireLength("frameLength", frameLength);
  return static_cast<Int>(std::bit_ceil(static_cast<std::uint64_t>(frameLength)));
}

void requireLength(const char* name, Int value) {
  require(value > 0 && value <= kMaxElements / 2, name, " must be from 1 to ", kMaxElements / 2,
          ", not ", value);
}

StftLayout stftLayoutOf(const Shape& signal, bool isTwoSided, const StftOptions& options,
                        const PadModeName& padMode) {
  const Index fftLength = fftLengthOf(options);
  const auto mode =
      choose<PadMode>("padMode", padMode.value_or("reflect"),
                      {{"reflect", PadMode::Reflect}, {"constant", PadMode::Constant}});
  const Int frames =
      framesIn(signal.back() + 2 * marginOf(options), options.frameLength, options.frameStep);
  const Shape batch = subrange(signal, 0, std::ssize(signal) - 1);
  const Shape shape = joined(batch, {frames, binCount(fftLength, isTwoSided)});
  require(signal.back() > 0 || mode == PadMode::Constant || elementCount(shape) == 0,
          "cannot center an empty signal");
  return {framingOf(batch, signal.back(), frames, options, mode), fftLength, isTwoSided, shape};
}

DType stftPrecision(DType data, const StftOptions& options) {
  const DType given = promote(realOf(data), DType::Float32);
  const Tensor* window = std::get_if<Tensor>(&options.window);
  if (window == nullptr) return given;
  requireShape(*window, {options.frameLength}, "window");
  require(!isComplex(window->dtype()), "window must be real, not of dtype ", window->dtype());
  return promote(given, window->dtype());
}

Tensor windowOf(const StftOptions& options, DType precision) {
  if (const Tensor* window = std::get_if<Tensor>(&options.window)) return cast(*window, precision);
  return frameWindow(*std::get_if<std::string>(&options.window), options.frameLength, precision);
}

Tensor stft(const Tensor& x, const StftOptions& options, const PadModeName& padMode) {
  requireMinRank(x, 1, "the signal");
  const StftLayout layout = stftLayoutOf(x.shape(), isComplex(x.dtype()), options, padMode);
  const DType precision = stftPrecision(x.dtype(), options);
  if (elementCount(layout.shape) == 0) return Tensor::allocate(complexOf(precision), layout.shape);
  return transformFrames(widened(x, precision), options, layout, complexOf(precision), false);
}

Tensor istft(const Tensor& spectrum, const StftOptions& options, std::optional<Int> length,
             bool isTwoSided) {
  requireMinRank(spectrum, 2, "the spectrum");
  const StftLayout layout = istftLayoutOf(spectrum.shape(), isTwoSided, options, length);
  const DType precision = stftPrecision(spectrum.dtype(), options);
  const DType dtype = isTwoSided ? complexOf(precision) : precision;
  if (spectrum.size() == 0 || elementCount(layout.shape) == 0)
    return Tensor::zeros(dtype, layout.shape);
  return transformFrames(cast(spectrum, complexOf(precision)), options, layout, dtype, true);
}

Tensor frame(const Tensor& x, Int frameLength, Int frameStep) {
  requireMinRank(x, 1, "the signal");
  requireLength("frameLength", frameLength);
  requireLength("frameStep", frameStep);
  const Shape batch = subrange(x.shape(), 0, x.rank() - 1);
  const Shape frames{framesIn(x.dim(-1), frameLength, frameStep), frameLength};
  return copyOf(x, joined({elementCount(batch)}, frames), {0, {x.dim(-1), frameStep, 1}})
      .withShape(joined(batch, frames));
}

Tensor overlapAdd(const Tensor& frames, Int frameStep, Int length) {
  requireMinRank(frames, 2, "the frames");
  requireLength("frameStep", frameStep);
  require(frames.dim(-2) <= framesIn(length, frames.dim(-1), frameStep), "frames of shape ",
          frames.shape(), " do not fit in ", length, " samples");
  const Shape batch = subrange(frames.shape(), 0, frames.rank() - 2);
  const StftOptions options{{}, frames.dim(-1), frameStep, {}, false};
  return onEachPlane(toInexact(frames), [&](const Tensor& plane) {
    if (plane.size() == 0) return Tensor::zeros(plane.dtype(), joined(batch, {length}));
    const auto run = [framing = framingOf(batch, length, plane.dim(-2), options, PadMode::Constant),
                      dtype = plane.dtype()](const Memory& memory) {
      dispatchFloat(dtype, [&]<class T> {
        compute::overlapAdd(framing, memory.input<T>(0), memory.output<T>());
      });
    };
    return applyPlan({plane}, {plane.dtype(), joined(batch, {length})}, {run});
  });
}

}  // namespace argand::ops
