#include <array>

#include "bindings/kernel.h"
#include "ops/reduction/reduce.h"

namespace argand::bindings {
namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<sum>("Sum", "x axis keepDims"),
    kernel<mean>("Mean", "x axis keepDims"),
    kernel<prod>("Prod", "x axis keepDims"),
    kernel<max>("Max", "x reductionIndices keepDims"),
    kernel<min>("Min", "x axis keepDims"),
    kernel<all>("All", "x axis keepDims"),
    kernel<any>("Any", "x axis keepDims"),
    kernel<argMax>("ArgMax", "x axis"),
    kernel<argMin>("ArgMin", "x axis"),
    kernel<cumsum>("Cumsum", "x axis exclusive reverse"),
    kernel<cumprod>("Cumprod", "x axis exclusive reverse"),
    kernel<softmax>("Softmax", "logits dim"),
};

}  // namespace

Kernels reductionKernels() { return kRows; }

}  // namespace argand::bindings
