#pragma once

#include <string>
#include <variant>

#include "compute/window.h"
#include "core/data_format.h"
#include "core/tensor.h"

/// What convolution and pooling share: tfjs's attributes, and the shapes that follow from them.
namespace argand::ops {

/// A list may also be one number, for every spatial axis.
struct WindowOptions {
  Ints strides;

  /// "same" or "valid"; an amount for every side; or a (before, after) pair for each axis.
  std::variant<std::string, Int, Ints> pad;
  std::optional<Ints> dilations;
  DataFormat format;

  /// "floor", "round" or "ceil", for an output size that does not come out whole.
  std::optional<std::string> rounding;
};

/// The spatial sizes of a [spatial..., in, out] filter, after checking that an input has `groups`
/// times its input channels.
Ints filterSizeOf(const Shape& filter, const Shape& input, DataFormat format, Int groups = 1);

/// Checks the options, and works out the padding and output size. `input` is in the options'
/// format.
compute::Window windowFor(const Shape& input, const Ints& filter, const WindowOptions& options);

/// The same for a gradient. Checks that `dy` has the shape of the output, with `channels` channels.
compute::Window windowForGradient(const Tensor& dy, Int channels, const Shape& input,
                                  const Ints& filter, const WindowOptions& options);

/// The window's input and output shapes at a rank, with channels last.
Shape inputShapeOf(const compute::Window& window, int rank);
Shape outputShapeOf(const compute::Window& window, int rank, Int channels);

/// A tensor as the engines take it. Integers are converted. Those that float32 might round are
/// refused, as are doubles and complex values.
Tensor toFloatChannelsLast(const Tensor& x, DataFormat format = DataFormat::NHWC);

/// An engine's result in the caller's format.
Tensor fromChannelsLast(const Tensor& x, DataFormat format);

}  // namespace argand::ops
