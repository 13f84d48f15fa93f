#pragma once

#include <span>

namespace argand::compute {

/// Whether no value is NaN or infinite.
bool areAllFinite(std::span<const float> values);

}  // namespace argand::compute
