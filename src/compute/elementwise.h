#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/dtype.h"
#include "core/shape.h"

/// The driver of elementwise ops. It knows shapes and nothing of arithmetic, which reaches it as a
/// RowLoop that elementwise_loop.h makes from a functor.
namespace argand::compute {

inline constexpr int kMaxArity = 4;

/// A loop takes up to this many vectors per step, and a repeated operand supplies as many.
inline constexpr int kVectorsPerStep = 4;

struct RowInput {
  std::array<const std::byte*, 2> planes;
  Index step;  // elements from one vector to the next: 0 if it repeats one value
};
using RowInputs = std::array<RowInput, kMaxArity>;

/// A functor at one dtype, which all of its inputs have.
struct RowLoop {
  /// Does a whole number of the inputs' vectors.
  void (*run)(const RowInputs&, Index vectors, void* firstPlane, void* secondPlane) = nullptr;
  DType result{};
  std::uint8_t cyclesPerElement = 0;
};

/// A functor at every dtype; `run` is null where it has no meaning.
struct Elementwise {
  int arity;
  std::array<RowLoop, kDTypeCount> loops;
};

struct Operand {
  std::array<const std::byte*, 2> planes;
  const Shape* shape;
};

/// Fills the output planes, of `shape`, from inputs that broadcast to it.
void runElementwise(const RowLoop& loop, DType inputType, std::span<const Operand> inputs,
                    const Shape& shape, std::array<std::byte*, 2> output);

}  // namespace argand::compute
