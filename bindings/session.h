#pragma once

#include <array>
#include <exception>
#include <vector>

#include "bindings/kernel.h"
#include "bindings/tensor_store.h"

namespace argand::bindings {

/// What one host talks to: its tensors, the message that carries calls and replies, and the last
/// error. It knows nothing of Embind, so that native tests can drive every kernel as the host does.
///
/// A reply is the index of Result's alternative and a count, and then either that many numbers or,
/// for each tensor, a handle, a dtype, a rank and dimensions. A handle of -1 - k means that the
/// data is that of the call's k-th tensor.
class Session {
 public:
  static constexpr int kFailed = -1;

  [[nodiscard]] std::vector<double>& message() { return message_; }
  [[nodiscard]] TensorStore& store() { return store_; }

  /// Calls a kernel with the first `length` numbers of the message, and replaces them by its reply.
  /// Returns the reply's length, or kFailed with nothing changed but `error`.
  int run(const Kernel& kernel, int length) noexcept;

  /// Returns what `action` does, or kFailed if it throws, with the cause put down to `name`.
  template <class Action>
  int guarded(const char* name, const Action& action) noexcept {
    try {
      return action();
    } catch (const std::exception& cause) {
      record(name, cause);
      return kFailed;
    }
  }

  [[nodiscard]] const char* error() const { return error_.data(); }

 private:
  int reply(Result result, const Ints& inputHandles);
  void record(const char* name, const std::exception& cause) noexcept;

  TensorStore store_;
  std::vector<double> message_;

  // Of a fixed size, because it must be written when memory has run out.
  std::array<char, 512> error_{};
};

}  // namespace argand::bindings
