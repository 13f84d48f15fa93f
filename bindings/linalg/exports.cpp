// What JavaScript can call of the linear algebra module; js/linalg/module.ts has the same list as a
// type. A call pushes its operands, runs a function, reads the results and clears them.

#include <emscripten/bind.h>

#include <algorithm>
#include <array>
#include <new>
#include <string>

#include "core/error.h"
#include "linalg/linalg.h"

namespace argand::bindings {
namespace {

using emscripten::val;

/// The operands, and after `run` the results.
Tensors tensors;

/// A dtype, a rank and the extents, on their way in or out.
std::array<int, 2 + kMaxRank> type;

Tensors asList(Tensor result) { return {std::move(result)}; }
Tensors asList(Tensors results) { return results; }

/// Passes a function as many operands as it takes, and `flag` if it takes that.
template <auto kFunction>
Tensors call(bool flag) {
  using F = decltype(kFunction);
  if constexpr (std::is_invocable_v<F, Tensor>) {
    return asList(kFunction(tensors[0]));
  } else if constexpr (std::is_invocable_v<F, Tensor, bool>) {
    return asList(kFunction(tensors[0], flag));
  } else if constexpr (std::is_invocable_v<F, Tensor, Tensor>) {
    return asList(kFunction(tensors[0], tensors[1]));
  } else {
    return asList(kFunction(tensors[0], tensors[1], flag));
  }
}

std::string cause;

/// Returns whether `action` succeeded. Otherwise `error` says why.
template <class Action>
bool guarded(const Action& action) {
  try {
    action();
    return true;
  } catch (const std::bad_alloc&) {
    cause = "out of memory";
  } catch (const Error& error) {
    cause = error.what();
  }
  return false;
}

template <auto kFunction>
bool run(bool flag) {
  return guarded([&] { tensors = call<kFunction>(flag); });
}

bool push() {
  return guarded([] {
    const Shape shape(type.begin() + 2, type.begin() + 2 + type[1]);
    tensors.push_back(Tensor::allocate(static_cast<DType>(type[0]), shape));
  });
}

void loadType(int index) {
  const Tensor& x = tensors[index];
  type[0] = indexOf(x.dtype());
  type[1] = x.rank();
  std::ranges::copy(x.shape(), type.begin() + 2);
}

val bytesOf(int index, int plane) {
  const Tensor& x = tensors[index];
  const auto bytes = static_cast<std::size_t>(x.size()) * planeElementBytes(x.dtype());
  return val(emscripten::typed_memory_view(bytes, x.data<std::uint8_t>(plane)));
}

}  // namespace

EMSCRIPTEN_BINDINGS(linalg) {
  using emscripten::function;
  // So that an error's text needs no memory when there is none.
  cause.reserve(1024);
  function("type", +[] { return val(emscripten::typed_memory_view(type.size(), type.data())); });
  function("push", push);
  function("loadType", loadType);
  function("bytesOf", bytesOf);
  function("count", +[] { return static_cast<int>(tensors.size()); });
  function("clear", +[] { tensors.clear(); });
  function("error", +[] { return cause; });

  function("solve", run<linalg::solve>);
  function("solveTriangular", run<linalg::solveTriangular>);
  function("inv", run<linalg::inv>);
  function("cholesky", run<linalg::cholesky>);
  function("det", run<linalg::det>);
  function("slogdet", run<linalg::slogdet>);
  function("qr", run<linalg::qr>);
  function("svd", run<linalg::svd>);
  function("svdvals", run<linalg::svdvals>);
  function("lstsq", run<linalg::lstsq>);
  function("pinv", run<linalg::pinv>);
  function("matrixRank", run<linalg::matrixRank>);
  function("eigh", run<linalg::eigh>);
  function("eigvalsh", run<linalg::eigvalsh>);
  function("eig", run<linalg::eig>);
  function("eigvals", run<linalg::eigvals>);
}

}  // namespace argand::bindings
