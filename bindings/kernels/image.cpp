#include <array>

#include "bindings/kernel.h"
#include "ops/image/non_max_suppression.h"
#include "ops/image/resize.h"
#include "ops/image/resize_taps.h"
#include "ops/image/warp.h"

namespace argand::bindings {
namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<resizeBilinear>("ResizeBilinear", "images size alignCorners halfPixelCenters"),
    kernel<resizeBilinearGrad>("ResizeBilinearGrad", "images dy alignCorners halfPixelCenters"),
    kernel<resizeNearest>("ResizeNearestNeighbor", "images size alignCorners halfPixelCenters"),
    kernel<resizeNearestGrad>("ResizeNearestNeighborGrad",
                              "images dy alignCorners halfPixelCenters"),
    unregistered(kernel<resizeTaps>(
        "resizeTaps",
        "original resized scale mode coordinates nearestMode cubicA excludeOutside antialias")),

    kernel<cropAndResize>("CropAndResize", "image boxes boxInd cropSize method extrapolationValue"),
    kernel<transform>("Transform", "image transforms interpolation fillMode fillValue outputShape"),
    kernel<rotateWithOffset>("RotateWithOffset", "image radians fillValue center"),
    kernel<flipLeftRight>("FlipLeftRight", "image"),

    dataDependent(kernel<nonMaxSuppression>(
        "NonMaxSuppressionV3", "boxes scores maxOutputSize iouThreshold scoreThreshold")),
    dataDependent(kernel<nonMaxSuppressionPadded>(
        "NonMaxSuppressionV4",
        "boxes scores maxOutputSize iouThreshold scoreThreshold padToMaxOutputSize")),
    dataDependent(kernel<softNonMaxSuppression>(
        "NonMaxSuppressionV5",
        "boxes scores maxOutputSize iouThreshold scoreThreshold softNmsSigma")),

};

}  // namespace

Kernels imageKernels() { return kRows; }

}  // namespace argand::bindings
