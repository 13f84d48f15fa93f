#pragma once

#include <functional>

#include "core/types.h"

namespace argand::compute {

/// A transform of real rows whose sizes are fixed. It holds its tables, so a run does not allocate
/// even after the cache has dropped them.
struct PreparedRows {
  std::function<void(const void* in, void* out, void* scratch)> run;
  Int tableBytes;
  Int scratchBytes = 0;
};

}  // namespace argand::compute
