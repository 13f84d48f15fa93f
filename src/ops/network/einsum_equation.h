#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/types.h"

namespace argand::ops {

/// An equation in NumPy's notation, as one label for each axis. A label is a letter, or a character
/// from 1 to `kMaxRank` for an axis under an ellipsis. Those count from the end of the ellipsis, so
/// that axes which broadcast against each other have the same label.
struct EinsumEquation {
  std::vector<std::string> inputs;
  std::string output;
};

/// Reads an equation for operands of these ranks. Without "->", the output is the ellipsis and then
/// the letters that occur once, in ASCII order.
EinsumEquation parseEinsum(std::string_view equation, const Ints& ranks);

/// The same as character codes, for JavaScript: the labels of each input, then those of the output.
Ints einsumLabels(std::string_view equation, const Ints& ranks);

}  // namespace argand::ops
