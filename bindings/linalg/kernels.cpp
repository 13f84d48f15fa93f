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
    kernel<cholesky>("cholesky", "a upper"),
    kernel<qr>("qr", "a complete"),
    kernel<svd>("svd", "a fullMatrices"),
    kernel<svdvals>("svdvals", "a"),
    kernel<lstsq>("lstsq", "a b cutoff"),
    kernel<pinv>("pinv", "a cutoff"),
    kernel<matrixRank>("matrixRank", "a tol"),
    kernel<eigh>("eigh", "a b"),
    kernel<eigvalsh>("eigvalsh", "a b"),
    kernel<vanishingTerms>("vanishingTerms", "values turns weighting"),
    kernel<vanishingSingularTerms>("vanishingSingularTerms", "values left right weighting"),
    kernel<checkExtraColumns>("checkExtraColumns", "columns gradient"),
    kernel<dependentColumns>("dependentColumns", "r dq dr weighting"),
    kernel<eig>("eig", "a"),
    kernel<eigvals>("eigvals", "a"),
};

}  // namespace

Kernels linalgKernels() { return kRows; }

}  // namespace argand::bindings
