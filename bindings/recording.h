#pragma once

#include <span>

#include "bindings/tensor_store.h"
#include "program/graph.h"

namespace argand::bindings {

/// Turns a recording into a graph. A recording is plain numbers, and refers to nothing but the
/// table of kernels and its constants, so another instance of the module can build the same
/// program. It is three lists, each with its length in front:
///
///     sources   a dtype, a size, and the handle of a constant or -1 for the next input
///     calls     a row of the table, then three lists: its tensors as uses, the types of its
///               results, and its message, in which a tensor's handle is its position in the first
///     results   uses
///
/// A type is a dtype, a rank and dimensions. A use is a number and a type: -1 - k for source k, or
/// else the position of a result among those of all calls.
program::Graph graphOf(std::span<const double> recording, TensorStore& store);

}  // namespace argand::bindings
