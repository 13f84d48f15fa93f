#pragma once

#include <atomic>
#include <memory>

#include "core/types.h"
#include "simd/vector_code.h"

namespace argand::compute {

/// A WebAssembly function that is made at run time, and works on this module's memory. The host
/// compiles it for each thread that calls it, since each has a function table of its own.
class GeneratedFunction {
 public:
  using Pointer = void (*)(const void* argument, Index count);

  /// The number of the type with which a body can call a RowLoop through the table.
  static constexpr unsigned kTypeOfRowLoop = 1;

  /// `body` is the function's locals and instructions. Equal bodies share one function. It is null
  /// if the host cannot make code at run time.
  static std::shared_ptr<const GeneratedFunction> of(const simd::Code& body);

  /// A function's module must declare the memory as it is.
  static void expectSharedMemory();

  explicit GeneratedFunction(const simd::Code& body);
  GeneratedFunction(GeneratedFunction&& other) noexcept;
  ~GeneratedFunction();

  /// Null if it cannot be compiled for the calling thread. It does not allocate on the heap.
  [[nodiscard]] Pointer pointer() const;

  /// With a guess at what the host holds for it.
  [[nodiscard]] Int bytes() const { return std::ssize(module_.bytes()) + (64 << 10); }

 private:
  simd::Code module_;
  int slot_ = 0;

  /// A bit for each thread whose table has it.
  mutable std::atomic<std::uint64_t> installed_ = 1;
};

}  // namespace argand::compute
