#pragma once

#include <cstdint>
#include <exception>
#include <utility>

#include "core/block.h"

namespace argand {

class Tracer;

/// Thrown at an attempt to read or write the values of a symbol.
class UnknownValues : public std::exception {};

/// A counted reference to one plane of tensor data, which never changes once its op has returned.
/// Only the thread that calls ops copies or drops references.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Int bytes);
  /// A reference to memory that someone else owns, and keeps unchanged while any copy lives.
  static Buffer borrow(void* data);
  /// A plane of a program that is being traced. It has no values, only a number that its tracer
  /// knows.
  static Buffer symbol(Tracer& tracer, int number);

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
    if (shared_->tracer != nullptr) refuseSymbol();
    return static_cast<T*>(shared_->data);
  }

  /// Null unless it is a symbol.
  [[nodiscard]] Tracer* tracer() const { return shared_->tracer; }
  [[nodiscard]] int symbolNumber() const { return shared_->symbolNumber; }

  [[nodiscard]] int owners() const { return shared_->owners; }
  bool operator==(const Buffer& other) const = default;

  /// A number for cache keys. Entries filed under it are dropped when the data is freed.
  [[nodiscard]] Int cacheIdentity() const;

  /// Notes that the data is wanted in a derived form, numbered below 32, and says whether it has
  /// been before. A cache can then leave out what is used only once.
  [[nodiscard]] bool isWantedAgain(int form) const;

  /// Bytes of all buffers alive, a shared one counted once.
  static Int liveBytes();

 private:
  struct Shared {
    Block block;
    void* data = block.as<void>();
    int owners = 1;
    std::uint32_t formsWanted = 0;
    Int cacheIdentity = 0;
    Tracer* tracer = nullptr;
    int symbolNumber = 0;
  };

  [[noreturn]] static void refuseSymbol();

  Shared* shared_ = nullptr;
};

}  // namespace argand
