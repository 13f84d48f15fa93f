#include "bindings/tensor_store.h"

#include "core/error.h"

namespace argand::bindings {

void TensorStore::reserve(std::size_t count) {
  if (vacant_.size() >= count) return;
  const std::size_t before = slots_.size();
  const std::size_t after = 2 * before + count;
  vacant_.reserve(after);
  slots_.resize(after);
  for (std::size_t slot = after; slot > before; --slot)
    vacant_.push_back(static_cast<Handle>(slot - 1));
}

TensorStore::Handle TensorStore::add(Tensor tensor) {
  reserve(1);
  const Handle handle = vacant_.back();
  vacant_.pop_back();
  slots_[handle] = std::move(tensor);
  return handle;
}

void TensorStore::release(Handle handle) noexcept {
  if (handle < 0 || handle >= std::ssize(slots_) || !slots_[handle]) return;
  slots_[handle].reset();
  vacant_.push_back(handle);
}

Tensor& TensorStore::at(Int handle) {
  if (handle >= 0 && handle < std::ssize(slots_)) {
    if (OptionalTensor& slot = slots_[handle]) return *slot;
  }
  fail("the tensor is disposed");
}

}  // namespace argand::bindings
