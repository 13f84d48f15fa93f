#include "ops/signal/stft.h"

#include <algorithm>
#include <bit>

#include "compute/fft/stft.h"
#include "compute/sequence.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/pad.h"
#include "ops/spectral/planes.h"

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

/// Reflects again and again, as NumPy does, if the signal is shorter than the margin.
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

Tensor stft(const Tensor& x, const StftOptions& options) {
  requireMinRank(x, 1, "the signal");
  require(!isComplex(x.dtype()), "needs a real signal, not dtype ", x.dtype());
  const Int bins = fftLengthOf(options) / 2 + 1;
  const DType dtype = precisionOf(x, options);
  const Int margin = options.center ? options.frameLength / 2 : 0;
  const Int samples = x.dim(-1) + 2 * margin;
  const Int frames =
      samples < options.frameLength ? 0 : (samples - options.frameLength) / options.frameStep + 1;

  const Shape batch = subrange(x.shape(), 0, x.rank() - 1);
  Tensor result = Tensor::allocate(complexOf(dtype), joined(batch, {frames, bins}));
  if (result.size() == 0) return result;
  const Tensor window = windowOf(options, dtype);
  const Tensor signal = reflected(cast(x, dtype), margin);
  dispatchFloat(dtype, [&]<class T> {
    compute::stft(framingOf(batch, samples, frames, options), window.data<T>(), signal.data<T>(),
                  writablePlanesOf<T>(result));
  });
  return result;
}

Tensor istft(const Tensor& spectrum, const StftOptions& options, std::optional<Int> length) {
  requireMinRank(spectrum, 2, "the spectrum");
  const Int fftLength = fftLengthOf(options);
  require(spectrum.dim(-1) == fftLength / 2 + 1, "fftLength ", fftLength, " has ",
          fftLength / 2 + 1, " bins, but the spectrum has shape ", spectrum.shape());
  const DType dtype = precisionOf(spectrum, options);
  const Int frames = spectrum.dim(-2);
  const Int margin = options.center ? options.frameLength / 2 : 0;
  const Int covered =
      frames == 0 ? 0 : (frames - 1) * options.frameStep + options.frameLength - 2 * margin;
  require(length.value_or(0) >= 0, "length must not be negative");

  const Shape batch = subrange(spectrum.shape(), 0, spectrum.rank() - 2);
  const Shape shape = joined(batch, {length.value_or(covered)});
  if (frames == 0) return Tensor::zeros(dtype, shape);
  Tensor result = Tensor::allocate(dtype, shape);
  if (result.size() == 0) return result;
  const Tensor window = windowOf(options, dtype);
  const Tensor bins = cast(spectrum, complexOf(dtype));
  dispatchFloat(dtype, [&]<class T> {
    compute::istft(framingOf(batch, result.dim(-1), frames, options), window.data<T>(),
                   planesOf<T>(bins), margin, result.writable<T>());
  });
  return result;
}

Tensor frameWindow(std::string_view name, Int length, DType dtype) {
  const double mean = choose<double>("window", name, {{"hann", 0.5}, {"hamming", 0.54}});
  Tensor window = Tensor::allocate(DType::Float64, {length});
  compute::raisedCosine(mean, window.size(), window.writable<double>());
  return cast(window, dtype);
}

}  // namespace argand::ops
