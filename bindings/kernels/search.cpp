#include "ops/search/search.h"

#include <array>

#include "bindings/kernel.h"
#include "ops/search/bincount.h"
#include "ops/search/multinomial.h"

namespace argand::bindings {
namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<topK>("TopK", "x k"),
    comparingStrings(dataDependent(kernel<unique>("Unique", "x axis"))),
    kernel<searchSorted>("SearchSorted", "sortedSequence values side"),
    kernel<bincount>("Bincount", "x weights size"),
    kernel<denseBincount>("DenseBincount", "x weights size binaryOutput"),
    kernel<multinomial>("Multinomial", "logits numSamples seed normalized"),
};

}  // namespace

Kernels searchKernels() { return kRows; }

}  // namespace argand::bindings
