#include "bindings/recording.h"

#include <algorithm>
#include <utility>

#include "bindings/kernel.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"

namespace argand::bindings {
namespace {

using program::Value, program::Values;

/// The kernel, called with its recorded message and other tensors.
program::Opaque replayOf(const Kernel& kernel, std::span<const double> message) {
  return {[&kernel, message = Reals(message.begin(), message.end())](const Tensors& inputs) {
    const std::vector<OptionalTensor> tensors(inputs.begin(), inputs.end());
    Arguments arguments(message, kernel.parameters, tensors);
    Result result = kernel.run(arguments);
    if (auto* one = std::get_if<Tensor>(&result)) return Tensors{std::move(*one)};
    auto* many = std::get_if<Tensors>(&result);
    return many != nullptr ? std::move(*many) : Tensors{};
  }};
}

class Reader {
 public:
  Reader(std::span<const double> recording, TensorStore& store) : rest_(recording), store_(store) {}

  program::Graph read() {
    for (Int left = count(); left > 0; --left) readSource();
    for (Int left = count(); left > 0; --left) readCall();
    graph_.results = uses("the results");
    return std::move(graph_);
  }

 private:
  /// The next number, which must be in [low, end).
  Int take(Int low, Int end) {
    require(!rest_.empty() && rest_[0] >= static_cast<double>(low) &&
                rest_[0] < static_cast<double>(end),
            "the recording is malformed");
    return static_cast<Int>(std::exchange(rest_, rest_.subspan(1))[0]);
  }

  Int count() { return take(0, std::ssize(rest_)); }

  /// Strings stay in JavaScript, so no program has them.
  DType dtype() {
    const auto given = static_cast<DType>(take(0, kDTypeCount));
    if (given == DType::String) refuse(given);
    return given;
  }

  /// A value without planes.
  Value type() {
    Value value{dtype(), Shape(take(0, kMaxRank + 1)), {}};
    for (Int& extent : value.shape) extent = take(0, kMaxElements + 1);
    return value;
  }

  /// Data that the cpu backend relabelled may be used as another dtype than it has.
  Values uses(const char* user) {
    Values values;
    for (Int left = count(); left > 0; --left) {
      const Int number = take(-std::ssize(sources_), std::ssize(computed_));
      const Value& value = number < 0 ? sources_[-1 - number] : computed_[number];
      const Value wanted = type();
      require(elementCount(wanted.shape) == value.size(), "the recording is malformed");
      values.push_back(
          program::Builder(graph_, user).cast(value.withShape(wanted.shape), wanted.dtype));
    }
    return values;
  }

  void readSource() {
    const DType given = dtype();
    const Shape shape{take(0, kMaxElements + 1)};
    if (const Int handle = take(-1, kMaxElements); handle >= 0) {
      sources_.push_back(graph_.addConstant(ops::cast(store_.at(handle).withShape(shape), given)));
    } else {
      graph_.inputs.push_back(sources_.emplace_back(graph_.addValue(given, shape)));
    }
  }

  void readCall() {
    const Kernel& kernel = allKernels()[take(0, std::ssize(allKernels()))];
    Values inputs = uses(kernel.name), outputs;
    for (Int left = count(); left > 0; --left) outputs.push_back(type());
    const Int length = count();
    const std::span<const double> message = rest_.first(length);
    rest_ = rest_.subspan(length);

    const auto isEmpty = [](const Value& value) { return elementCount(value.shape) == 0; };
    if (kernel.lower != nullptr && outputs.size() == 1 && !isEmpty(outputs[0]) &&
        std::ranges::none_of(inputs, isEmpty)) {
      program::Builder builder(graph_, kernel.name);
      Arguments arguments(message, kernel.parameters, std::span<const Value>(inputs));
      if (const program::OptionalValue lowered = kernel.lower(builder, arguments)) {
        require(lowered->dtype == outputs[0].dtype && lowered->shape == outputs[0].shape,
                kernel.name, " describes a result of another type than was recorded");
        computed_.push_back(*lowered);
        return;
      }
    }
    for (Value& output : outputs)
      output = computed_.emplace_back(graph_.addValue(output.dtype, output.shape));
    graph_.nodes.push_back(
        {kernel.name, replayOf(kernel, message), std::move(inputs), std::move(outputs)});
  }

  std::span<const double> rest_;
  TensorStore& store_;
  program::Graph graph_;
  Values sources_, computed_;
};

}  // namespace

program::Graph graphOf(std::span<const double> recording, TensorStore& store) {
  return Reader(recording, store).read();
}

}  // namespace argand::bindings
