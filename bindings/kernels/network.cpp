#include <array>

#include "bindings/kernel.h"
#include "ops/network/byte_product.h"
#include "ops/network/conv.h"
#include "ops/network/depthwise.h"
#include "ops/network/einsum.h"
#include "ops/network/einsum_equation.h"
#include "ops/network/local_response.h"
#include "ops/network/matmul.h"
#include "ops/network/pool.h"

// The names of the members of these two structs. A kernel that lacks some leaves them absent.
#define WINDOW " strides pad dilations dataFormat dimRoundingMode"
#define FUSION " bias preluActivationWeights activation leakyreluAlpha"

namespace argand::bindings {

using ops::Fusion, ops::WindowOptions;

template <>
struct Parameter<WindowOptions>
    : Fields<WindowOptions, &WindowOptions::strides, &WindowOptions::pad, &WindowOptions::dilations,
             &WindowOptions::format, &WindowOptions::rounding> {};

template <>
struct Parameter<Fusion> : Fields<Fusion, &Fusion::bias, &Fusion::preluWeights, &Fusion::activation,
                                  &Fusion::leakyReluAlpha> {};

namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<matMul>("BatchMatMul", "a b transposeA transposeB"),
    kernel<fusedMatMul>("_FusedMatMul", "a b transposeA transposeB" FUSION),
    kernel<einsum>("Einsum", "tensors equation"),
    unregistered(kernel<einsumLabels>("einsumLabels", "equation ranks")),

    kernel<conv>("Conv2D", "x filter" WINDOW FUSION),
    kernel<conv>("Conv3D", "x filter" WINDOW FUSION),
    kernel<conv>("FusedConv2D", "x filter" WINDOW FUSION),
    kernel<convInputGradient>("Conv2DBackpropInput", "dy filter inputShape" WINDOW),
    kernel<convInputGradient>("Conv3DBackpropInputV2", "dy filter inputShape" WINDOW),
    kernel<convFilterGradient>("Conv2DBackpropFilter", "x dy filterShape" WINDOW),
    kernel<convFilterGradient>("Conv3DBackpropFilterV2", "x dy filterShape" WINDOW),

    unregistered(kernel<widenBytes>("widenBytes", "x isSigned after")),
    unregistered(kernel<packBytes>("packBytes", "x zeroPoints isSigned isTransposed")),
    unregistered(kernel<byteConv>("byteConv", "x packed shape" WINDOW)),

    kernel<depthwise>("DepthwiseConv2dNative", "x filter" WINDOW FUSION),
    kernel<depthwise>("FusedDepthwiseConv2D", "x filter" WINDOW FUSION),
    kernel<depthwiseInputGradient>("DepthwiseConv2dNativeBackpropInput",
                                   "dy filter inputShape" WINDOW),
    kernel<depthwiseFilterGradient>("DepthwiseConv2dNativeBackpropFilter",
                                    "x dy filterShape" WINDOW),

    kernel<maxPool>("MaxPool", "x filterSize" WINDOW),
    kernel<maxPool>("MaxPool3D", "x filterSize" WINDOW),
    kernel<maxPoolGradient>("MaxPoolGrad", "dy input filterSize" WINDOW),
    kernel<maxPoolGradient>("MaxPool3DGrad", "dy input filterSize" WINDOW),
    kernel<maxPoolWithArgmax>("MaxPoolWithArgmax", "x filterSize" WINDOW " includeBatchInIndex"),
    kernel<avgPool>("AvgPool", "x filterSize" WINDOW),
    kernel<avgPool>("AvgPool3D", "x filterSize" WINDOW),
    kernel<avgPoolGradient>("AvgPoolGrad", "dy input filterSize" WINDOW),
    kernel<avgPoolGradient>("AvgPool3DGrad", "dy input filterSize" WINDOW),
    kernel<dilate>("Dilation2D", "x filter" WINDOW),
    kernel<dilateInputGradient>("Dilation2DBackpropInput", "dy x filter" WINDOW),
    kernel<dilateFilterGradient>("Dilation2DBackpropFilter", "dy x filter" WINDOW),

    kernel<localResponseNorm>("LRN", "x depthRadius bias alpha beta"),
    kernel<localResponseNormGrad>("LRNGrad", "x y dy depthRadius bias alpha beta"),
};

}  // namespace

Kernels networkKernels() { return kRows; }

}  // namespace argand::bindings
