#pragma once

#include <string_view>

#include "core/tensor.h"

namespace argand::ops {

/// One axis of ONNX's Resize, as the int32 indices and float64 weights of `weightedGather`. Both
/// have shape [resized, taps]. The options are that operator's attributes, and `scale` is the scale
/// in effect. Where ONNX's reference code and onnxruntime differ, this follows onnxruntime.
Tensors resizeTaps(Int original, Int resized, double scale, std::string_view mode,
                   std::string_view coordinates, std::string_view nearestMode, double cubicA,
                   bool excludeOutside, bool antialias);

}  // namespace argand::ops
