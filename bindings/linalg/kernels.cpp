#include "bindings/linalg/kernels.h"

#include <array>

#include "linalg/linalg.h"

namespace argand::bindings {

using namespace linalg;

template <>
struct Parameter<Weighting> {
  static Weighting read(Arguments& arguments) {
    return static_cast<Weighting>(arguments.integer());
  }
};

namespace {

constexpr std::array kRows{
    kernel<solve>("solve", "a b"),
    kernel<solveTriangular>("solveTriangular", "a b lower"),
    kernel<inv>("inv", "a"),
    kernel<det>("det", "a"),
    kernel<slogdet>("slogdet", "a"),
    kernel<cofactors>("cofactors", "a"),
    kernel<cholesky>("cholesky", "a"),
    kernel<qr>("qr", "a complete"),
    kernel<svd>("svd", "a fullMatrices"),
    kernel<svdvals>("svdvals", "a"),
    kernel<lstsq>("lstsq", "a b"),
    kernel<pinv>("pinv", "a"),
    kernel<matrixRank>("matrixRank", "a"),
    kernel<eigh>("eigh", "a"),
    kernel<eigvalsh>("eigvalsh", "a"),
    kernel<vanishingTerms>("vanishingTerms", "values turns weighting"),
    kernel<eig>("eig", "a"),
    kernel<eigvals>("eigvals", "a"),
};

}  // namespace

Kernels linalgKernels() { return kRows; }

}  // namespace argand::bindings
