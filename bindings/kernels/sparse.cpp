#include "ops/sparse/sparse.h"

#include <array>

#include "bindings/kernel.h"
#include "ops/sparse/ragged.h"

namespace argand::bindings {
namespace {

using namespace ops;

constexpr std::array kRows{
    dataDependent(kernel<sparseFillEmptyRows>("SparseFillEmptyRows",
                                              "indices values denseShape defaultValue")),
    kernel<sparseReshape>("SparseReshape", "inputIndices inputShape newShape"),
    dataDependent(kernel<sparseSegmentMean>("SparseSegmentMean", "data indices segmentIds")),
    dataDependent(kernel<sparseSegmentSum>("SparseSegmentSum", "data indices segmentIds")),

    dataDependent(
        kernel<raggedGather>("RaggedGather", "paramsNestedSplits paramsDenseValues indices")),
    dataDependent(kernel<raggedRange>("RaggedRange", "starts limits deltas")),
    dataDependent(kernel<raggedToDense>(
        "RaggedTensorToTensor", "shape values defaultValue rowPartitionTensors rowPartitionTypes")),
};

}  // namespace

Kernels sparseKernels() { return kRows; }

}  // namespace argand::bindings
