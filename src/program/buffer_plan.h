#pragma once

#include <span>

#include "core/types.h"

namespace argand::program {

/// Memory that is in use from one step to another, both included.
struct Lifetime {
  Int bytes;
  int first, last;
};

struct BufferPlan {
  Ints offsets;  // one for each lifetime, aligned to a cache line
  Int bytes = 0;
};

/// Lays buffers out in one arena, where those whose lifetimes do not overlap may share memory. Each
/// has room behind it for kReadSlack.
BufferPlan planBuffers(std::span<const Lifetime> lifetimes);

}  // namespace argand::program
