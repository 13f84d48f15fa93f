#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/dtype.h"
#include "core/shape.h"

/// The driver of elementwise ops. It handles shapes, broadcasting and threads. The arithmetic is in
/// a RowLoop, which elementwise_loop.h makes from a functor.
namespace argand::compute {

inline constexpr int kMaxArity = 4;

/// A loop takes up to this many vectors per step, and a repeated operand supplies as many.
inline constexpr int kVectorsPerStep = 4;

/// Where a loop reads one operand. A real operand has only the first plane.
struct RowInput {
  std::array<const std::byte*, 2> planes;
  Index step;  // elements from one vector to the next: 0 if it repeats one value
};
using RowInputs = std::array<RowInput, kMaxArity>;

/// The locals of a simd::VectorCode that hold a value's planes. A real value has only the first.
using TracedPlanes = std::array<unsigned, 2>;

/// A functor's loop for one dtype, which all of its inputs have.
struct RowLoop {
  /// Computes the results of `vectors` whole input vectors.
  void (*run)(const RowInputs&, Index vectors, void* firstPlane, void* secondPlane) = nullptr;
  DType result{};
  std::uint8_t cyclesPerElement = 0;

  /// Writes the instructions for one vector into a generated loop. It is null for a long function.
  TracedPlanes (*trace)(const TracedPlanes* operands) = nullptr;
};

/// A functor's loops for every dtype. `run` is null for a dtype that it does not support.
struct Elementwise {
  int arity;
  std::array<RowLoop, kDTypeCount> loops;

  [[nodiscard]] constexpr RowLoop& loopFor(DType dtype) { return loops[indexOf(dtype)]; }
  [[nodiscard]] constexpr const RowLoop& loopFor(DType dtype) const {
    return loops[indexOf(dtype)];
  }
};

/// A dense input, with a pointer for each plane.
struct Operand {
  std::array<const std::byte*, 2> planes;
  const Shape* shape;
};

/// Fills the output planes, of `shape`, from inputs that broadcast to it.
void runElementwise(const RowLoop& loop, DType inputType, std::span<const Operand> inputs,
                    const Shape& shape, std::array<std::byte*, 2> output);

/// The same for `count` dense elements `x` and one `scalar`, which a unary loop ignores. It
/// allocates nothing. The result has the dtype of the inputs.
void runWithScalar(const RowLoop& loop, Index count, std::array<const std::byte*, 2> x,
                   std::array<const std::byte*, 2> scalar, std::array<std::byte*, 2> output);

}  // namespace argand::compute
