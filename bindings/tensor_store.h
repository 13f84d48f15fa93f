#pragma once

#include <vector>

#include "core/tensor.h"

namespace argand::bindings {

/// The tensors that the host holds, by handle. Their stored shapes are not used: the host gives a
/// shape with each use, since reshaped tensors share a handle.
class TensorStore {
 public:
  using Handle = int;

  /// Makes sure that the next `count` calls of `add` cannot fail.
  void reserve(std::size_t count);
  Handle add(Tensor tensor);
  /// Ignores a handle that is not in use.
  void release(Handle handle) noexcept;

  /// Refuses a handle that is not in use.
  Tensor& at(Int handle);

  /// By handle. Valid until the next `reserve` or `add`.
  [[nodiscard]] std::span<const OptionalTensor> slots() const { return slots_; }

 private:
  std::vector<OptionalTensor> slots_;
  std::vector<Handle> vacant_;
};

}  // namespace argand::bindings
