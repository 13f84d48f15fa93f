#pragma once

#include "core/types.h"

namespace argand::ops {

/// Which inputs and outputs of `resample` depend on each other, for a signal that comes in pieces.
class RateChange {
 public:
  /// Throws unless both rates are from 1 to 2^31 - 1.
  RateChange(Int from, Int to);

  /// An output depends on this many inputs to each side. It is 0 for equal rates.
  [[nodiscard]] Int reach() const { return reach_; }

  /// The oldest input that an output depends on, which may lie before the signal.
  [[nodiscard]] Int firstInputOf(Int output) const { return inputAt(output) - reach_; }

  /// How many inputs the first `outputs` depend on. There is at least one output.
  [[nodiscard]] Int inputsFor(Int outputs) const { return inputAt(outputs - 1) + reach_ + 1; }

  /// How many outputs depend on no more than the first `inputs`.
  [[nodiscard]] Int outputsFrom(Int inputs) const;

 private:
  /// The last input that is not later than the output.
  [[nodiscard]] Int inputAt(Int output) const;

  Int from_, to_, reach_;
};

}  // namespace argand::ops
