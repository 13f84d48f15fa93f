#include <array>

#include "bindings/kernel.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/value_check.h"

namespace argand::bindings {
namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<fill>("Fill", "shape value dtype"),
    kernel<zerosLike>("ZerosLike", "x"),
    kernel<onesLike>("OnesLike", "x"),
    kernel<range>("Range", "start stop step dtype"),
    kernel<linSpace>("LinSpace", "start stop num dtype"),
    kernel<oneHot>("OneHot", "indices depth onValue offValue dtype"),
    kernel<diag>("Diag", "x"),
    kernel<broadcastArgs>("BroadcastArgs", "s0 s1"),

    kernel<cast>("Cast", "x dtype"),
    unregistered(kernel<checkIntegers>("checkIntegers", "x dtype low high name")),
    unregistered(kernel<refuseIf>("refuseIf", "isBad message")),
    kernel<complex>("Complex", "real imag"),
    kernel<real>("Real", "input"),
    kernel<imag>("Imag", "input"),
    kernel<conj>("Conj", "x"),

    kernel<identity>("Identity", "x"),
    kernel<reshape>("Reshape", "x shape"),
    kernel<expandDims>("ExpandDims", "input dim"),
    kernel<transpose>("Transpose", "x perm"),
    kernel<reverse>("Reverse", "x dims"),
    kernel<tile>("Tile", "x reps"),
    kernel<depthToSpace>("DepthToSpace", "x blockSize dataFormat"),
    kernel<spaceToBatch>("SpaceToBatchND", "x blockShape paddings"),
    kernel<batchToSpace>("BatchToSpaceND", "x blockShape crops"),
    kernel<pad>("PadV2", "x paddings constantValue"),
    kernel<mirrorPad>("MirrorPad", "x paddings mode"),

    kernel<slice>("Slice", "x begin size"),
    kernel<stridedSlice>(
        "StridedSlice",
        "x begin end strides beginMask endMask ellipsisMask newAxisMask shrinkAxisMask"),
    kernel<concat>("Concat", "tensors axis"),
    kernel<split>("SplitV", "x numOrSizeSplits axis"),
    kernel<stack>("Pack", "tensors axis"),
    kernel<unstack>("Unpack", "value axis"),

    kernel<gather>("GatherV2", "x indices axis batchDims"),
    kernel<weightedGather>("WeightedGather", "x indices weights axis"),
    kernel<gatherNd>("GatherNd", "params indices"),
    kernel<scatterNd>("ScatterNd", "indices updates shape"),
    kernel<tensorScatterUpdate>("TensorScatterUpdate", "tensor indices updates"),
    kernel<tensorScatterReduce>("TensorScatterReduce", "tensor indices updates reduction"),
    kernel<sparseToDense>("SparseToDense", "sparseIndices sparseValues defaultValue outputShape"),
    kernel<unsortedSegmentSum>("UnsortedSegmentSum", "x segmentIds numSegments"),
};

}  // namespace

Kernels movementKernels() { return kRows; }

}  // namespace argand::bindings
