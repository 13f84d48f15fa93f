#include "ops/signal/windows.h"
#include "program/lowering.h"

namespace argand::program::lower {
namespace {

/// The options without their window, which a plan does not need.
ops::StftOptions framingOf(const StftOptions& options) {
  return {{}, options.frameLength, options.frameStep, options.fftLength, options.center};
}

/// The window in the precision of the transform: double if it or the data is.
Value windowOf(Builder& to, const StftOptions& options, DType data) {
  const DType dtype = promote(realOf(data), DType::Float32);
  if (const auto* given = std::get_if<Value>(&options.window))
    return to.cast(*given, promote(dtype, given->dtype));
  return to.constant(
      ops::frameWindow(*std::get_if<std::string>(&options.window), options.frameLength, dtype));
}

}  // namespace

OptionalValue transform(ops::FftKind kind, Builder& to, const Value& x,
                        const ops::FftOptions& options) {
  Value result = to.cast(x, ops::fftInputDType(kind, x.dtype));
  for (const ops::AxisTransform& step : ops::planFft(kind, x.shape, options)) {
    if (!step.suits(result.shape)) return std::nullopt;
    const DType input = result.dtype, output = step.outputDType(input);
    const auto run = [=, view = viewAround(result.shape, step.axis)](const void* const* in,
                                                                     void* const* out, std::byte*) {
      step.run(realOf(input), view, {in[0], in[planeCount(input) - 1]},
               {out[0], out[planeCount(output) - 1]});
    };
    Shape shape = result.shape;
    shape[step.axis] = step.outputLength();
    result = to.add(Prepared{run}, {result}, output, shape);
  }
  return result;
}

OptionalValue stft(Builder& to, const Value& x, const StftOptions& options,
                   const ops::PadModeName& padMode) {
  const ops::StftPlan plan =
      ops::planStft(x.shape, isComplex(x.dtype), framingOf(options), padMode);
  const Value window = windowOf(to, options, x.dtype);
  const auto run = [plan, precision = window.dtype](const void* const* in, void* const* out,
                                                    std::byte*) {
    plan.forward(precision, in[0], {in[1], in[1 + plan.isTwoSided]}, {out[0], out[1]});
  };
  return to.add(Prepared{run}, {window, to.cast(x, promote(x.dtype, window.dtype))},
                complexOf(window.dtype), plan.shape);
}

OptionalValue istft(Builder& to, const Value& spectrum, const StftOptions& options,
                    std::optional<Int> length, bool isTwoSided) {
  const ops::StftPlan plan = ops::planIstft(spectrum.shape, isTwoSided, framingOf(options), length);
  const Value window = windowOf(to, options, spectrum.dtype);
  const DType bins = complexOf(window.dtype);
  const auto run = [plan, precision = window.dtype](const void* const* in, void* const* out,
                                                    std::byte*) {
    plan.inverse(precision, in[0], {in[1], in[2]}, {out[0], out[plan.isTwoSided]});
  };
  return to.add(Prepared{run}, {window, to.cast(spectrum, bins)}, isTwoSided ? bins : window.dtype,
                plan.shape);
}

}  // namespace argand::program::lower
