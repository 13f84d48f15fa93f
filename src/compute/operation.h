#pragma once

#include "compute/elementwise.h"

namespace argand::compute {

/// The planes of a value, by the numbers of their slots. A real one names the same slot twice.
using Slots = std::array<int, 2>;

/// One elementwise operation of a chain, from slots to slots.
struct Operation {
  RowLoop loop;  // without `run`, a conversion to its result's dtype
  DType inputType;
  int arity;
  std::array<Slots, kMaxArity> operands;
  Slots result;
};

}  // namespace argand::compute
