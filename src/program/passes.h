#pragma once

#include "program/graph.h"

/// Each pass leaves a graph whose results are the same, bit for bit.
namespace argand::program {

/// Removes the nodes that no result needs, and forgets the constants that nothing reads.
void dropDeadNodes(Graph& graph);

/// Makes a convolution read through a padding with zeros that comes before it.
void foldPadding(Graph& graph);

/// Moves scales, shifts, batch normalisation, a residual and activations into the epilogue of the
/// convolution or product before them. The weights stay as they are: scaled ones would round anew.
void fuseEpilogues(Graph& graph);

/// Where other Maps read only a few slices of a Map's result, computes each slice by a Map of its
/// own, which can then join its reader's chain.
void splitMaps(Graph& graph);

/// Replaces common pairs of functors by one that does both, and so spares a pass over the values.
void mergeFunctors(Graph& graph);

/// Joins elementwise nodes that feed each other, and a reduction at their end, into chains.
void fuseElementwise(Graph& graph);

/// Makes a chain the end of the epilogue of the product before it, which then runs it in place on
/// each block of sums while that is in cache.
void attachChains(Graph& graph);

/// Lets nodes write the contiguous parts of a concat or a padding in place, so they need no copy.
/// Afterwards some planes have no node of their own, so no other pass may follow.
void placeParts(Graph& graph);

/// All of those, in the order that lets each help the next.
void optimize(Graph& graph);

}  // namespace argand::program
