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

/// `input` is in the options' format. Engines see channels last.
compute::Window windowOver(const Shape& input, const Ints& filter, const WindowOptions& options);

/// The window that gave an output of the shape of `dy`, which must have `channels` channels.
compute::Window windowBehind(const Tensor& dy, Int channels, const Shape& input, const Ints& filter,
                             const WindowOptions& options);

/// With channels last.
Shape inputShapeOf(const compute::Window& window, int rank);
Shape outputShapeOf(const compute::Window& window, int rank, Int channels);

/// As the engines want a tensor: float32 with channels last. Integers are converted, doubles
/// refused.
Tensor forEngine(const Tensor& x, DataFormat format = DataFormat::NHWC);
Tensor fromEngine(const Tensor& x, DataFormat format);

}  // namespace argand::ops
