#pragma once

#include "core/block.h"

namespace argand {

/// Lays arrays out one after another in a run's scratch. Without scratch, it only counts the bytes
/// that the same calls need.
class ScratchLayout {
 public:
  explicit ScratchLayout(void* scratch = nullptr) : start_(static_cast<std::byte*>(scratch)) {}

  template <class T>
  T* take(Int count) {
    void* const array = start_ != nullptr ? start_ + static_cast<std::size_t>(bytes_) : nullptr;
    bytes_ += roundUp(count * Int{sizeof(T)}, kCacheLine);
    return static_cast<T*>(array);
  }

  [[nodiscard]] Int bytes() const { return bytes_; }

 private:
  std::byte* start_;
  Int bytes_ = 0;
};

}  // namespace argand
