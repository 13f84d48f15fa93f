#include "ops/signal/stft.h"

#include <algorithm>
#include <bit>

#include "compute/sequence.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/pad.h"

namespace argand::ops {
namespace {

Int fftLengthOf(const StftOptions& options) {
  for (const auto& [name, value] : {std::pair{"frameLength", options.frameLength},
                                    {"frameStep", options.frameStep},
                                    {"fftLength", options.fftLength.value_or(1)}}) {
    require(value > 0 && value <= kMaxElements / 2, name, " must be from 1 to ", kMaxElements / 2,
            ", not ", value);
  }
  return options.fftLength.value_or(std::bit_ceil(static_cast<std::uint64_t>(options.frameLength)));
}

/// The real dtype to work in: double if the data or a given window is.
DType precisionOf(const Tensor& x, const StftOptions& options) {
  const DType given = promote(realOf(x.dtype()), DType::Float32);
  const Tensor* window = std::get_if<Tensor>(&options.window);
  if (window == nullptr) return given;
  requireShape(*window, {options.frameLength}, "window");
  require(!isComplex(window->dtype()), "window must be real, not of dtype ", window->dtype());
  return promote(given, window->dtype());
}

Tensor windowOf(const StftOptions& options, DType dtype) {
  if (const Tensor* window = std::get_if<Tensor>(&options.window)) return cast(*window, dtype);
  return frameWindow(*std::get_if<std::string>(&options.window), options.frameLength, dtype);
}

compute::Framing framingOf(const Shape& batch, Int samples, Int frames,
                           const StftOptions& options) {
  return {elementCount(batch),
          static_cast<Index>(samples),
          static_cast<Index>(frames),
          static_cast<Index>(options.frameLength),
          static_cast<Index>(options.frameStep),
          static_cast<Index>(fftLengthOf(options))};
}

}  // namespace

Tensor reflected(Tensor x, Int margin) {
  require(x.dim(-1) > 0, "cannot center an empty signal");
  Ints paddings(2 * x.shape().size(), 0);
  while (margin > 0) {
    const Int amount = std::min<Int>(margin, std::max<Int>(x.dim(-1) - 1, 1));
    paddings.back() = paddings[paddings.size() - 2] = amount;
    x = mirrorPad(x, paddings, x.dim(-1) > 1 ? "reflect" : "symmetric");
    margin -= amount;
  }
  return x;
}

StftPlan planStft(const Shape& signal, const StftOptions& options) {
  const Int bins = fftLengthOf(options) / 2 + 1;
  const Int margin = options.center ? options.frameLength / 2 : 0;
  const Int samples = signal.back() + 2 * margin;
  const Int frames =
      samples < options.frameLength ? 0 : (samples - options.frameLength) / options.frameStep + 1;
  const Shape batch = subrange(signal, 0, std::ssize(signal) - 1);
  return {framingOf(batch, samples, frames, options), margin, joined(batch, {frames, bins})};
}

StftPlan planIstft(const Shape& spectrum, const StftOptions& options, std::optional<Int> length) {
  const Int fftLength = fftLengthOf(options);
  require(spectrum.back() == fftLength / 2 + 1, "fftLength ", fftLength, " has ", fftLength / 2 + 1,
          " bins, but the spectrum has shape ", spectrum);
  require(length.value_or(0) >= 0, "length must not be negative");
  const Int frames = spectrum[spectrum.size() - 2];
  const Int margin = options.center ? options.frameLength / 2 : 0;
  const Int covered =
      frames == 0 ? 0 : (frames - 1) * options.frameStep + options.frameLength - 2 * margin;
  const Shape batch = subrange(spectrum, 0, std::ssize(spectrum) - 2);
  return {framingOf(batch, length.value_or(covered), frames, options), margin,
          joined(batch, {length.value_or(covered)})};
}

void StftPlan::forward(DType precision, const void* window, const void* samples,
                       std::array<void*, 2> bins) const {
  dispatchFloat(precision, [&]<class T> {
    compute::stft<T>(framing, static_cast<const T*>(window), static_cast<const T*>(samples),
                     {static_cast<T*>(bins[0]), static_cast<T*>(bins[1])});
  });
}

void StftPlan::inverse(DType precision, const void* window, std::array<const void*, 2> bins,
                       void* samples) const {
  dispatchFloat(precision, [&]<class T> {
    compute::istft<T>(framing, static_cast<const T*>(window),
                      {static_cast<const T*>(bins[0]), static_cast<const T*>(bins[1])}, margin,
                      static_cast<T*>(samples));
  });
}

Tensor stft(const Tensor& x, const StftOptions& options) {
  requireMinRank(x, 1, "the signal");
  require(!isComplex(x.dtype()), "needs a real signal, not dtype ", x.dtype());
  const StftPlan plan = planStft(x.shape(), options);
  const DType dtype = precisionOf(x, options);
  Tensor result = Tensor::allocate(complexOf(dtype), plan.shape);
  if (result.size() == 0) return result;
  plan.forward(dtype, windowOf(options, dtype).data<void>(),
               reflected(cast(x, dtype), plan.margin).data<void>(),
               {result.writable<void>(0), result.writable<void>(1)});
  return result;
}

Tensor istft(const Tensor& spectrum, const StftOptions& options, std::optional<Int> length) {
  requireMinRank(spectrum, 2, "the spectrum");
  const StftPlan plan = planIstft(spectrum.shape(), options, length);
  const DType dtype = precisionOf(spectrum, options);
  if (spectrum.size() == 0 || elementCount(plan.shape) == 0)
    return Tensor::zeros(dtype, plan.shape);
  Tensor result = Tensor::allocate(dtype, plan.shape);
  const Tensor bins = cast(spectrum, complexOf(dtype));
  plan.inverse(dtype, windowOf(options, dtype).data<void>(),
               {bins.data<void>(0), bins.data<void>(1)}, result.writable<void>());
  return result;
}

Tensor frameWindow(std::string_view name, Int length, DType dtype) {
  const double mean = choose<double>("window", name, {{"hann", 0.5}, {"hamming", 0.54}});
  Tensor window = Tensor::allocate(DType::Float64, {length});
  compute::raisedCosine(mean, window.size(), window.writable<double>());
  return cast(window, dtype);
}

}  // namespace argand::ops
