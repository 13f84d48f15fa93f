#include "ops/network/einsum_equation.h"

#include <algorithm>

#include "core/error.h"
#include "core/shape.h"

namespace argand::ops {
namespace {

constexpr std::string_view kEllipsis = "...", kWhitespace = " \t\n\v\f\r";
constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
constexpr std::size_t kNowhere = std::string_view::npos;

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != kNowhere; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

/// The subscripts of one operand, or of the output.
struct Subscripts {
  std::string letters;
  std::size_t ellipsisAt = kNowhere;

  [[nodiscard]] bool hasEllipsis() const { return ellipsisAt != kNowhere; }

  [[nodiscard]] std::string labels(Int ellipsisAxes) const {
    std::string all = letters;
    for (Int axis = 1; axis <= ellipsisAxes; ++axis)
      all.insert(ellipsisAt, 1, static_cast<char>(axis));
    return all;
  }
};

Subscripts parseSubscripts(std::string_view text) {
  Subscripts subscripts{std::string(text), text.find(kEllipsis)};
  if (subscripts.hasEllipsis()) subscripts.letters.erase(subscripts.ellipsisAt, kEllipsis.size());
  require(subscripts.letters.find_first_not_of(kLetters) == kNowhere, "the subscripts '", text,
          "' must be letters, with at most one '...'");
  return subscripts;
}

std::string implicitOutput(std::string_view inputs, Int ellipsisAxes) {
  Subscripts output{"", 0};
  for (const char letter : kLetters) {
    if (std::ranges::count(inputs, letter) == 1) output.letters += letter;
  }
  return output.labels(ellipsisAxes);
}

std::string explicitOutput(std::string_view text, std::string_view inputs, Int ellipsisAxes) {
  const Subscripts output = parseSubscripts(text);
  require(output.hasEllipsis() || ellipsisAxes == 0, "the output '", text,
          "' needs '...', for the axes that it stands for in the operands");
  for (const char& letter : output.letters) {
    const std::string_view name(&letter, 1);
    if (inputs.find(letter) == kNowhere) {
      failVerbatim("Output subscripts contain the label ", name,
                   " not present in the input subscripts.");
    }
    require(std::ranges::count(output.letters, letter) == 1, "the output repeats the label '", name,
            "'");
  }
  return output.labels(ellipsisAxes);
}

}  // namespace

EinsumEquation parseEinsum(std::string_view equation, const Ints& ranks) {
  std::string text(equation);
  std::erase_if(text, [](char character) { return kWhitespace.find(character) != kNowhere; });
  const std::vector sides = split(text, "->");
  require(sides.size() <= 2, "'", equation, "' has more than one '->'");
  const std::vector inputs = split(sides[0], ",");
  require(inputs.size() == ranks.size(), "Expected ", inputs.size(), " input tensors, received ",
          ranks.size());

  EinsumEquation parsed;
  Int mostEllipsisAxes = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    require(ranks[i] >= 0 && ranks[i] <= kMaxRank, "operand ", i, " has rank ", ranks[i],
            ", and the limit is ", kMaxRank);
    const Subscripts subscripts = parseSubscripts(inputs[i]);
    const Int ellipsisAxes = ranks[i] - std::ssize(subscripts.letters);
    require(ellipsisAxes == 0 || (ellipsisAxes > 0 && subscripts.hasEllipsis()), "the subscripts '",
            inputs[i], "' do not fit operand ", i, ", of rank ", ranks[i]);
    parsed.inputs.push_back(subscripts.labels(ellipsisAxes));
    mostEllipsisAxes = std::max(mostEllipsisAxes, ellipsisAxes);
  }
  parsed.output = sides.size() == 1 ? implicitOutput(sides[0], mostEllipsisAxes)
                                    : explicitOutput(sides[1], sides[0], mostEllipsisAxes);
  return parsed;
}

Ints einsumLabels(std::string_view equation, const Ints& ranks) {
  const auto [inputs, output] = parseEinsum(equation, ranks);
  std::string labels;
  for (const std::string& input : inputs) labels += input;
  labels += output;
  return {labels.begin(), labels.end()};
}

}  // namespace argand::ops
