#pragma once

#include <cstddef>
#include <memory>

#include "core/types.h"

namespace argand {

inline constexpr Index kCacheLine = 64;

/// Loops may read this far past the end of a block, so that a row's last vector needs no special
/// load. They never write there.
inline constexpr Index kReadSlack = 64;

/// Uninitialised memory with one owner, aligned to a cache line.
class Block {
 public:
  Block() = default;

  /// Empties the caches if memory is short, and throws with the size asked for if it still is.
  explicit Block(Int bytes);

  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(start_);
  }
  [[nodiscard]] Int bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(void* memory) const { ::operator delete(memory); }
  };

  std::unique_ptr<void, Free> memory_;
  std::byte* start_ = nullptr;
  Int bytes_ = 0;
};

/// A Block of `count` values.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(Int count) : block_(count * Int{sizeof(T)}) {}

  [[nodiscard]] T* data() const { return block_.as<T>(); }
  [[nodiscard]] Index size() const { return block_.bytes() / Int{sizeof(T)}; }
  [[nodiscard]] Int bytes() const { return block_.bytes(); }
  T& operator[](Index i) const { return data()[i]; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }

 private:
  Block block_;
};

}  // namespace argand
