#pragma once

#include "program/graph.h"

/// Each pass leaves a graph that gives the same results up to rounding, with the same NaNs,
/// infinities and signs of zero.
namespace argand::program {

/// Removes the nodes that no result needs, and forgets the constants that nothing reads.
void dropDeadNodes(Graph& graph);

/// Replaces each node whose inputs are all constant by its results.
void foldConstants(Graph& graph);

/// Makes a convolution read through a padding with zeros that comes before it.
void foldPadding(Graph& graph);

/// Folds a constant scale and shift for each channel, such as batch normalisation, into the weights
/// and bias of the convolution or product before it.
void foldScaleAndShift(Graph& graph);

/// Moves a bias, a residual and an activation into the epilogue of the engine before them.
void fuseEpilogues(Graph& graph);

/// Replaces common pairs of functors by one that does both, and so spares a pass over the values.
void mergeFunctors(Graph& graph);

/// Joins elementwise nodes that feed each other, and a reduction at their end, into chains.
void fuseElementwise(Graph& graph);

/// All of those, in the order that lets each help the next.
void optimize(Graph& graph);

}  // namespace argand::program
