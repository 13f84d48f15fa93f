#include "bindings/extension.h"

#include <array>

#include "bindings/kernel.h"
#include "core/error.h"
#include "program/graph_tracer.h"

namespace argand::bindings {
namespace {

using ops::TensorType;

/// Each type is a dtype, a rank and dimensions.
std::vector<TensorType> typesIn(const Ints& numbers) {
  auto next = numbers.begin();
  const auto takeBelow = [&](Int end) {
    require(next != numbers.end() && *next >= 0 && *next < end, "a type is malformed");
    return *next++;
  };
  std::vector<TensorType> types;
  while (next != numbers.end()) {
    types.push_back({static_cast<DType>(takeBelow(kDTypeCount)), Shape(takeBelow(kMaxRank + 1))});
    for (Int& extent : types.back().shape) extent = takeBelow(kMaxElements + 1);
  }
  return types;
}

/// A plane of an operand or a result.
struct Plane {
  int position, part;
  std::uintptr_t words;
};

void addPlanes(std::vector<Plane>& planes, int position, DType dtype, const Shape& shape) {
  if (dtype == DType::Bool || dtype == DType::String) refuse(dtype);
  const std::uintptr_t wordsPerElement = planeElementBytes(dtype) / kWordBytes;
  for (int part = 0; part < planeCount(dtype); ++part)
    planes.push_back({position, part, elementCount(shape) * wordsPerElement});
}

/// A call that the extension has made before, so that the types of its results are known. `name` is
/// the step's, and an Error starts with `errorPrefix`.
Tensors extension(const Tensors& operands, const std::string& name, const std::string& errorPrefix,
                  const Reals& message, const Ints& resultTypes) {
  const std::vector<TensorType> results = typesIn(resultTypes);
  std::vector<Plane> planes;
  for (int k = 0; const Tensor& x : operands) addPlanes(planes, k++, x.dtype(), x.shape());
  const auto operandPlanes = static_cast<int>(planes.size());
  for (int k = 0; const auto& [dtype, shape] : results) addPlanes(planes, k++, dtype, shape);

  const auto run = [errorPrefix, message, planes, operandPlanes](const ops::Memory& memory) {
    auto* const cause = static_cast<char*>(memory.scratch);
    auto* const ranges = reinterpret_cast<WordRange*>(cause + kCauseBytes);
    *cause = 0;
    ranges[0] = {wordAt(cause), kCauseBytes / kWordBytes};
    ranges[1] = {wordAt(message.data()), message.size() * sizeof(double) / kWordBytes};
    int k = 0;
    for (const auto [position, part, words] : planes) {
      const void* data =
          k < operandPlanes ? memory.input(position, part) : memory.output(position, part);
      ranges[2 + k++] = {wordAt(data), words};
    }
    // The host gives no cause if it could not start the extension.
    if (callExtension(wordAt(ranges), 1 + operandPlanes, k - operandPlanes) == 0)
      failVerbatim(errorPrefix.c_str(), ": ", *cause != 0 ? cause : "its module did not run", ".");
  };
  if (auto* tracer = program::GraphTracer::of(operands)) tracer->setKernelName(name.c_str());
  const auto rangeBytes = static_cast<Int>((2 + planes.size()) * sizeof(WordRange));
  return ops::applyPlanForMany(std::vector<ops::Input>(operands.begin(), operands.end()), results,
                               {run, kCauseBytes + rangeBytes});
}

constexpr std::array kRows{
    unregistered(kernel<extension>("extension", "operands name errorPrefix message resultTypes")),
};

}  // namespace

Kernels extensionKernels() { return kRows; }

}  // namespace argand::bindings
