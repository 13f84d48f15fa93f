// The host of bindings/extension.h. It fills every output with the sum of the operands' words, and
// fails for an empty message.

#include <algorithm>
#include <numeric>
#include <span>
#include <string_view>

#include "bindings/extension.h"

namespace argand::bindings {
namespace {

template <class T>
T* addressOf(std::uintptr_t word) {
  return reinterpret_cast<T*>(word * kWordBytes);  // NOLINT(performance-no-int-to-ptr)
}

std::span<std::uint32_t> wordsOf(const WordRange& range) {
  return {addressOf<std::uint32_t>(range.first), range.count};
}

}  // namespace

extern "C" int callExtension(std::uintptr_t ranges, int inputCount, int outputCount) {
  const WordRange* const cause = addressOf<WordRange>(ranges);
  const std::span inputs(cause + 1, inputCount), outputs(cause + 1 + inputCount, outputCount);
  if (inputs[0].count == 0) {
    char* const text = addressOf<char>(cause->first);
    text[std::string_view("the message is empty").copy(text, kCauseBytes - 1)] = 0;
    return 0;
  }
  std::uint32_t sum = 0;
  for (const WordRange& plane : inputs.subspan(1))
    sum = std::accumulate(wordsOf(plane).begin(), wordsOf(plane).end(), sum);
  for (const WordRange& plane : outputs) std::ranges::fill(wordsOf(plane), sum);
  return 1;
}

}  // namespace argand::bindings
