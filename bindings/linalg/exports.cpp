// What JavaScript can call of the linear algebra module; js/runtime/extension.ts has the same list
// as a type. A call adds the inputs of bindings/extension.h, runs, reads the outputs and clears
// them. Every address is that of a word.
//
// These are plain exports, because the module must start synchronously. Emscripten's JavaScript,
// which Embind needs, cannot do that with a module that has been compiled already.

#include <emscripten/emscripten.h>

#include <array>
#include <exception>
#include <string>
#include <string_view>

#include "bindings/extension.h"
#include "bindings/linalg/kernels.h"
#include "core/error.h"

namespace argand::bindings {
namespace {

// The call in progress. These keep their room, so that a small call allocates little.
std::vector<Buffer> inputs, outputs;
std::size_t messageLength;
std::vector<OptionalTensor> operands;
std::vector<int> resultTypes;

/// Of a fixed size, so that an error needs no memory when there is none.
alignas(kWordBytes) std::array<char, kCauseBytes> cause;

/// Returns the result of `action`, or 0 if that throws.
template <class Action>
std::uintptr_t guarded(const Action& action) {
  const auto record = [](std::string_view text) {
    cause[text.copy(cause.data(), cause.size() - 1)] = 0;
  };
  try {
    return action();
  } catch (const Error& error) {
    record(error.what());
  } catch (const std::exception&) {
    record("out of memory");
  }
  return 0;
}

Result runMessage() {
  const std::span<const double> message(inputs[0].as<double>(), messageLength);
  const Kernel& row = linalgKernels()[static_cast<std::size_t>(message[0])];
  const auto types = message.subspan(2, 2 * static_cast<std::size_t>(message[1]));
  auto plane = inputs.begin() + 1;
  for (std::size_t k = 0; k < types.size(); k += 2) {
    const auto dtype = static_cast<DType>(types[k]);
    operands.emplace_back(Tensor::fromBuffers(dtype, {static_cast<Int>(types[k + 1])}, plane[0],
                                              plane[planeCount(dtype) - 1]));
    plane += planeCount(dtype);
  }
  Arguments arguments(message.subspan(2 + types.size()), row.parameters, operands);
  Result result = row.run(arguments);
  require(arguments.isFinished(), "the table names more parameters than the function has");
  return result;
}

void addResult(const Tensor& x) {
  for (int plane = 0; plane < x.planes(); ++plane) outputs.push_back(x.buffer(plane));
  resultTypes.push_back(indexOf(x.dtype()));
  resultTypes.push_back(x.rank());
  for (const Int extent : x.shape()) resultTypes.push_back(static_cast<int>(extent));
  ++resultTypes[0];
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE std::uintptr_t kernelTable() {
  // A string as long as this is on the heap, where it starts at a word.
  static std::string lines;
  lines.clear();
  for (const Kernel& row : linalgKernels())
    lines.append(row.name).append(" ").append(row.parameters).append("\n");
  return wordAt(lines.c_str());
}

EMSCRIPTEN_KEEPALIVE std::uintptr_t addInput(int words) {
  return guarded([&] {
    if (inputs.empty()) messageLength = words / (sizeof(double) / kWordBytes);
    return wordAt(inputs.emplace_back(Int{words} * kWordBytes).as<void>());
  });
}

EMSCRIPTEN_KEEPALIVE std::uintptr_t run() {
  return guarded([] {
    const Result result = runMessage();
    resultTypes.assign(1, 0);
    if (const auto* one = std::get_if<Tensor>(&result)) addResult(*one);
    if (const auto* many = std::get_if<Tensors>(&result)) {
      for (const Tensor& x : *many) addResult(x);
    }
    return wordAt(resultTypes.data());
  });
}

EMSCRIPTEN_KEEPALIVE std::uintptr_t outputAt(int index) {
  return wordAt(outputs[index].as<void>());
}

EMSCRIPTEN_KEEPALIVE std::uintptr_t causeAt() { return wordAt(cause.data()); }

EMSCRIPTEN_KEEPALIVE void clear() {
  inputs.clear();
  operands.clear();
  outputs.clear();
}

}  // extern "C"

}  // namespace argand::bindings
