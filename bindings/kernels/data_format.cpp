#include "core/data_format.h"

#include <array>

#include "bindings/kernel.h"

namespace argand::bindings {
namespace {

Ints codeOf(std::string_view format) { return {static_cast<Int>(parseFormat(format))}; }

Ints axisOf(std::string_view format, std::string_view dim, Int rank) {
  return {dimIndex(parseFormat(format), dim, rank)};
}

Ints permutationOf(std::string_view from, std::string_view to, Int rank) {
  return formatPermutation(parseFormat(from), parseFormat(to), rank);
}

constexpr std::array kRows{
    unregistered(kernel<codeOf>("parseFormat", "format")),
    unregistered(kernel<axisOf>("dimIndex", "format dim rank")),
    unregistered(kernel<permutationOf>("convertShape", "from to rank")),
};

}  // namespace

Kernels dataFormatKernels() { return kRows; }

}  // namespace argand::bindings
