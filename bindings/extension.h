#pragma once

#include <cstdint>

/// An extension is a module with a heap and a table of kernels of its own, as linear algebra is. A
/// program calls it through the host, which only copies memory: see js/runtime/extension.ts.
///
/// Memory is counted in words of 4 bytes. An address is then never negative in JavaScript, nor so
/// large that the engine would allocate a number for it.
namespace argand::bindings {

constexpr int kWordBytes = 4;

/// The room for the cause of a failure, which is text that ends with a 0.
constexpr int kCauseBytes = 512;

struct WordRange {
  std::uintptr_t first, count;
};

inline std::uintptr_t wordAt(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) / kWordBytes;
}

/// The host's part. At the word `ranges` is a list of WordRange: the room for the cause, the
/// inputs, and the outputs. The inputs are the message and then the operands' planes, and the
/// outputs are the results' planes. Returns 0 if the call fails.
///
/// The message is doubles: a row of the extension's table, the number of operands, a dtype and a
/// size for each, and then arguments as in bindings/arguments.h, where a tensor's handle is its
/// position among the operands.
extern "C" int callExtension(std::uintptr_t ranges, int inputCount, int outputCount);

}  // namespace argand::bindings
