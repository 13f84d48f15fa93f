#pragma once

#include <cstdint>
#include <utility>

#include "core/block.h"

namespace argand {

/// A counted reference to one plane of tensor data, which never changes once its op has returned.
/// Only the thread that calls ops copies or drops references.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Int bytes);
  Buffer(const Buffer& other) : shared_(other.shared_) {
    if (shared_ != nullptr) ++shared_->owners;
  }
  Buffer(Buffer&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~Buffer();

  template <class T>
  [[nodiscard]] T* as() const {
    return shared_->block.as<T>();
  }
  [[nodiscard]] int owners() const { return shared_->owners; }
  bool operator==(const Buffer& other) const = default;

  /// A number for cache keys. Entries filed under it are dropped when the data is freed.
  [[nodiscard]] Int cacheIdentity() const;

  /// Bytes of all buffers alive, a shared one counted once.
  static Int liveBytes();

 private:
  struct Shared {
    Block block;
    int owners = 1;
    Int cacheIdentity = 0;
  };

  Shared* shared_ = nullptr;
};

}  // namespace argand
