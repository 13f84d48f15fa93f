// What JavaScript can call of the linear algebra module; js/linalg/module.ts has the same list as a
// type. A call pushes its operands, runs a function, reads the results and clears them.
//
// These are plain exports, because the module must start synchronously. Emscripten's JavaScript,
// which Embind needs, cannot do that with a module that has been compiled already.

#include <emscripten/emscripten.h>

#include <algorithm>
#include <array>
#include <new>
#include <string_view>

#include "core/error.h"
#include "linalg/linalg.h"

namespace argand::bindings {
namespace {

/// The operands, and after `run` the results.
Tensors tensors;

/// A dtype, a rank and the extents, on their way in or out.
std::array<int, 2 + kMaxRank> type;

/// Of a fixed size, so that an error needs no memory when there is none.
std::array<char, 1024> cause;

Tensors asList(Tensor result) { return {std::move(result)}; }
Tensors asList(Tensors results) { return results; }

/// Returns 0 if `action` succeeds, and otherwise the length of the `cause`.
template <class Action>
int guarded(const Action& action) {
  const auto record = [](std::string_view text) {
    return static_cast<int>(text.copy(cause.data(), cause.size()));
  };
  try {
    action();
    return 0;
  } catch (const std::bad_alloc&) {
    return record("out of memory");
  } catch (const Error& error) {
    return record(error.what());
  }
}

/// Passes a function as many operands as it takes, and `option` if it takes that.
template <class Function, class Option = bool>
int run(Function* function, Option option = {}) {
  return guarded([&] {
    if constexpr (std::is_invocable_v<Function, Tensor>) {
      tensors = asList(function(tensors[0]));
    } else if constexpr (std::is_invocable_v<Function, Tensor, Option>) {
      tensors = asList(function(tensors[0], option));
    } else if constexpr (std::is_invocable_v<Function, Tensor, Tensor>) {
      tensors = asList(function(tensors[0], tensors[1]));
    } else {
      tensors = asList(function(tensors[0], tensors[1], option));
    }
  });
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE int* typeAddress() { return type.data(); }
EMSCRIPTEN_KEEPALIVE int typeLength() { return type.size(); }
EMSCRIPTEN_KEEPALIVE char* causeAddress() { return cause.data(); }
EMSCRIPTEN_KEEPALIVE int tensorCount() { return static_cast<int>(tensors.size()); }
EMSCRIPTEN_KEEPALIVE void clearTensors() { tensors.clear(); }

EMSCRIPTEN_KEEPALIVE const char* planeAddress(int index, int plane) {
  return tensors[index].data<char>(plane);
}

EMSCRIPTEN_KEEPALIVE int pushTensor() {
  return guarded([] {
    const Shape shape(type.begin() + 2, type.begin() + 2 + type[1]);
    tensors.push_back(Tensor::allocate(static_cast<DType>(type[0]), shape));
  });
}

EMSCRIPTEN_KEEPALIVE void loadType(int index) {
  const Tensor& x = tensors[index];
  type[0] = indexOf(x.dtype());
  type[1] = x.rank();
  std::ranges::copy(x.shape(), type.begin() + 2);
}

EMSCRIPTEN_KEEPALIVE int solve() { return run(linalg::solve); }
EMSCRIPTEN_KEEPALIVE int solveTriangular(bool lower) { return run(linalg::solveTriangular, lower); }
EMSCRIPTEN_KEEPALIVE int inv() { return run(linalg::inv); }
EMSCRIPTEN_KEEPALIVE int cholesky() { return run(linalg::cholesky); }
EMSCRIPTEN_KEEPALIVE int det() { return run(linalg::det); }
EMSCRIPTEN_KEEPALIVE int slogdet() { return run(linalg::slogdet); }
EMSCRIPTEN_KEEPALIVE int cofactors() { return run(linalg::cofactors); }
EMSCRIPTEN_KEEPALIVE int qr(bool complete) { return run(linalg::qr, complete); }
EMSCRIPTEN_KEEPALIVE int svd(bool fullMatrices) { return run(linalg::svd, fullMatrices); }
EMSCRIPTEN_KEEPALIVE int svdvals() { return run(linalg::svdvals); }
EMSCRIPTEN_KEEPALIVE int lstsq() { return run(linalg::lstsq); }
EMSCRIPTEN_KEEPALIVE int pinv() { return run(linalg::pinv); }
EMSCRIPTEN_KEEPALIVE int matrixRank() { return run(linalg::matrixRank); }
EMSCRIPTEN_KEEPALIVE int eigh() { return run(linalg::eigh); }
EMSCRIPTEN_KEEPALIVE int eigvalsh() { return run(linalg::eigvalsh); }
EMSCRIPTEN_KEEPALIVE int vanishingTerms(linalg::Weighting weighting) {
  return run(linalg::vanishingTerms, weighting);
}
EMSCRIPTEN_KEEPALIVE int eig() { return run(linalg::eig); }
EMSCRIPTEN_KEEPALIVE int eigvals() { return run(linalg::eigvals); }

}  // extern "C"

}  // namespace argand::bindings
