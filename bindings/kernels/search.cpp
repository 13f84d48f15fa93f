#include "ops/search/search.h"

#include <array>

#include "bindings/kernel.h"
#include "ops/search/bincount.h"
#include "ops/search/multinomial.h"
#include "ops/search/order.h"

namespace argand::bindings {
namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<ops::sort>("Sort", "x axis"),
    kernel<argsort>("Argsort", "x axis"),
    kernel<topK>("TopK", "x k"),
    kernel<quantile>("Quantile", "x q axis"),
    kernel<medianFilter>("MedianFilter", "x size axis"),
    kernel<medianFilterPositions>("MedianFilterPositions", "x size axis"),
    dataDependent(kernel<findPeaks>("FindPeaks", "x height distance prominence")),
    comparingStrings(dataDependent(kernel<unique>("Unique", "x axis"))),
    kernel<searchSorted>("SearchSorted", "sortedSequence values side"),
    kernel<bincount>("Bincount", "x weights size"),
    kernel<denseBincount>("DenseBincount", "x weights size binaryOutput"),
    kernel<multinomial>("Multinomial", "logits numSamples seed normalized"),
};

}  // namespace

Kernels searchKernels() { return kRows; }

}  // namespace argand::bindings
