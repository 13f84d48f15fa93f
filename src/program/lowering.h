#pragma once

#include "ops/network/fusion.h"
#include "ops/network/window.h"
#include "ops/reduction/reduce.h"
#include "ops/signal/stft.h"
#include "ops/spectral/fft.h"
#include "program/builder.h"

/// How ops describe themselves to a program. Each function takes the parameters of the op with the
/// same name, and adds nodes that the passes understand. It may return nothing, to have the op
/// replayed as it is. The op has accepted these arguments before, and no tensor is empty.
namespace argand::program::lower {

// Elementwise ops, casts, and the parts of complex values.
OptionalValue pow(Builder& to, const Value& base, const Builder::Operand& exponent);
OptionalValue addN(Builder& to, const Values& terms);
OptionalValue select(Builder& to, const Value& condition, const Value& a, const Value& b);
OptionalValue batchNorm(Builder& to, const Value& x, const Value& mean, const Value& variance,
                        const OptionalValue& scale, const OptionalValue& offset,
                        std::optional<double> epsilon);
OptionalValue cast(Builder& to, const Value& x, DType dtype);
OptionalValue complex(Builder& to, const Value& real, const Value& imag);
OptionalValue real(Builder& to, const Value& x);
OptionalValue imag(Builder& to, const Value& x);
OptionalValue conj(Builder& to, const Value& x);
OptionalValue zerosLike(Builder& to, const Value& x);
OptionalValue onesLike(Builder& to, const Value& x);

// Reductions.
OptionalValue sum(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims);
OptionalValue mean(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims);
OptionalValue max(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims);
OptionalValue min(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims);

/// ops::Fusion, on values. It becomes nodes of its own, which a pass fuses again along with others.
struct Fusion {
  OptionalValue bias, preluWeights;
  std::optional<std::string> activation;
  std::optional<double> leakyReluAlpha;
};

// Networks.
OptionalValue pad(Builder& to, const Value& x, const Ints& paddings, double value);
OptionalValue matMul(Builder& to, const Value& a, const Value& b, bool transposeA, bool transposeB);
OptionalValue fusedMatMul(Builder& to, const Value& a, const Value& b, bool transposeA,
                          bool transposeB, const Fusion& fusion);
OptionalValue conv(Builder& to, const Value& x, const Value& filter,
                   const ops::WindowOptions& options, const Fusion& fusion);
OptionalValue depthwise(Builder& to, const Value& x, const Value& filter,
                        const ops::WindowOptions& options, const Fusion& fusion);
OptionalValue maxPool(Builder& to, const Value& x, const Ints& size,
                      const ops::WindowOptions& options);
OptionalValue avgPool(Builder& to, const Value& x, const Ints& size,
                      const ops::WindowOptions& options);

/// ops::StftOptions, with a window that may be a value.
struct StftOptions {
  std::variant<std::string, Value> window;
  Int frameLength, frameStep;
  std::optional<Int> fftLength;
  bool center;
};

// Transforms.
OptionalValue transform(ops::FftKind kind, Builder& to, const Value& x,
                        const ops::FftOptions& options);
OptionalValue stft(Builder& to, const Value& x, const StftOptions& options,
                   const ops::PadModeName& padMode);
OptionalValue istft(Builder& to, const Value& spectrum, const StftOptions& options,
                    std::optional<Int> length, bool isTwoSided);

template <ops::FftKind Kind>
OptionalValue fftn(Builder& to, const Value& x, const ops::FftOptions& options) {
  return transform(Kind, to, x, options);
}

template <ops::FftKind Kind>
OptionalValue fft(Builder& to, const Value& x) {
  return transform(Kind, to, x, {{}, Ints{-1}, {}});
}

}  // namespace argand::program::lower
