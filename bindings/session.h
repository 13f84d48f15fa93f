#pragma once

#include <array>
#include <exception>
#include <memory>
#include <vector>

#include "bindings/kernel.h"
#include "bindings/tensor_store.h"
#include "core/error.h"
#include "program/program.h"
#include "program/stream/stream.h"

namespace argand::bindings {

enum class Reply : std::uint8_t { Tensor, Tensors, Numbers };

/// The state that a host talks to: its tensors, the message that carries calls and replies, and the
/// last error. It does not use Embind, so native tests can call every kernel as JavaScript does.
///
/// A reply is its kind and a count, and then either that many numbers or, for each tensor, a
/// handle, a dtype, a rank and dimensions. The handle is kView for a result that shares the
/// data of the call's only tensor. A call with several tensors always gives new handles, because
/// the reply does not say which of them a result shares its data with.
class Session {
 public:
  static constexpr int kFailed = -1;
  static constexpr int kView = -1;

  /// Those of `Stream` and then of `StreamOptions`, in the format of bindings/arguments.h.
  static constexpr const char* kStreamParameters =
      "sources state window channels outputChannels frameStep fftLength sampleRate hostRate "
      "blockLength blockUnit";

  [[nodiscard]] std::vector<double>& message() { return message_; }
  [[nodiscard]] TensorStore& store() { return store_; }

  /// Calls a kernel with the first `length` numbers of the message, and replaces them by its reply.
  /// Returns the reply's length, or kFailed with nothing changed but `error`.
  int run(const Kernel& kernel, int length) noexcept;

  /// Builds a program from the recording in the message. Returns its number, or kFailed.
  int compile(int length) noexcept;

  /// As `run`, for a message of the handles of a program's inputs. Every result gets a new handle.
  int replay(int program, int length) noexcept;

  /// As `replay`, but the reply is the time of each step in milliseconds, by the clock `now`.
  int profile(int program, int length, const std::function<double()>& now) noexcept;

  /// Throws for a number that is not in use.
  program::Program& programAt(int number);
  void releaseProgram(int number) noexcept;

  /// Builds a stream around a program, which it takes over. The message has the arguments that
  /// kStreamParameters names. Returns the stream's number, or kFailed.
  int openStream(int program, int length) noexcept;

  /// Throws for a number that is not in use.
  program::Stream& streamAt(int number);
  void releaseStream(int number) noexcept;

  /// Returns the result of `action`. If that throws, records the error under `name` and returns
  /// kFailed.
  template <class Action>
  int guarded(const char* name, const Action& action) noexcept {
    try {
      return action();
    } catch (const Error& error) {
      record(error.verbatim() ? "" : name, error.what());
    } catch (const std::exception&) {
      // The standard library throws only when a container cannot have the size asked of it.
      record(name, "out of memory");
    }
    return kFailed;
  }

  [[nodiscard]] const char* error() const { return error_.data(); }

 private:
  std::vector<const Tensor*> inputsInMessage(int length);
  int reply(Result result, const Tensor* onlyInput);
  void record(std::string_view name, std::string_view cause) noexcept;

  TensorStore store_;
  std::vector<std::unique_ptr<program::Program>> programs_;
  std::vector<std::unique_ptr<program::Stream>> streams_;
  std::vector<double> message_;

  // Its size is fixed, because it must be written when memory has run out.
  std::array<char, 512> error_{};
};

}  // namespace argand::bindings
