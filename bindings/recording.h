#pragma once

#include <span>

#include "bindings/tensor_store.h"
#include "program/graph_tracer.h"

/// A recording is plain numbers, and refers to nothing but the table of kernels and its sources, so
/// another instance of the module can build the same program. It is three lists, each with its
/// length in front:
///
///     sources   a dtype, a size, and a handle
///     calls     a row of the table, then three lists: its tensors as uses, the types of its
///               results, and its message, in which a tensor's handle is its position in the first
///     results   uses
///
/// A type is a dtype, a rank and dimensions. A use is a number and a type: -1 - k for source k, or
/// else the position of a result among those of all calls.
namespace argand::bindings {

/// Calls the recorded kernels, so that they describe themselves to the tracer, and returns the
/// results. `sourceAt` gives the tensor for a handle.
Tensors traceRecording(std::span<const double> recording, program::GraphTracer& tracer,
                       const std::function<Tensor(Int handle, const ops::TensorType&)>& sourceAt);

/// The graph of a whole program. A source is a constant in the store, or for the handle -1 the next
/// input.
program::Graph graphOf(std::span<const double> recording, TensorStore& store);

}  // namespace argand::bindings
