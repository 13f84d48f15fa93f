#pragma once

#include "program/graph_tracer.h"

namespace argand::program {

/// Takes the carry and then one slice of each sequence, and gives the next carry and then the
/// slices of the outputs. Its ops are called on symbols of the tracer.
using ScanStep = std::function<Tensors(GraphTracer& tracer, const Tensors& arguments)>;

/// Traces `step` once, and runs it along the first axis of the sequences, of which there is at
/// least one. It gives the last carry and then the stacked outputs.
///
/// `outer` is the tracer of any symbols among these tensors and those that `step` uses. The loop
/// then becomes one node of its graph.
Tensors scan(const ScanStep& step, const Tensors& carry, const Tensors& sequences, bool isReversed,
             GraphTracer* outer);

}  // namespace argand::program
