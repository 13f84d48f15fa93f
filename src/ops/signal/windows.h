#pragma once

#include <string_view>

#include "core/tensor.h"

namespace argand::ops {

/// scipy.signal.get_window. It is periodic unless `symmetric`, and only "kaiser" takes `beta`.
Tensor frameWindow(std::string_view name, Int length, DType dtype, bool symmetric = false,
                   std::optional<double> beta = std::nullopt);

}  // namespace argand::ops
