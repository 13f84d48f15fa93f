#include "ops/sparse/sparse.h"

#include <array>

#include "bindings/kernel.h"
#include "ops/sparse/ragged.h"

namespace argand::bindings {
namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<sparseFillEmptyRows>("SparseFillEmptyRows", "indices values denseShape defaultValue"),
    kernel<sparseReshape>("SparseReshape", "inputIndices inputShape newShape"),
    kernel<sparseSegmentMean>("SparseSegmentMean", "data indices segmentIds"),
    kernel<sparseSegmentSum>("SparseSegmentSum", "data indices segmentIds"),

    kernel<raggedGather>("RaggedGather", "paramsNestedSplits paramsDenseValues indices"),
    kernel<raggedRange>("RaggedRange", "starts limits deltas"),
    kernel<raggedToDense>("RaggedTensorToTensor",
                          "shape values defaultValue rowPartitionTensors rowPartitionTypes"),
};

}  // namespace

Kernels sparseKernels() { return kRows; }

}  // namespace argand::bindings
