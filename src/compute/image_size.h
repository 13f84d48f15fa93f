#pragma once

#include "core/types.h"

namespace argand::compute {

/// The dimensions of one channels-last image.
struct ImageSize {
  Index height, width, channels;
};

}  // namespace argand::compute
