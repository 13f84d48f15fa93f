#include "bindings/recording.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "bindings/recorded_call.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"

namespace argand::bindings {
namespace {

using ops::TensorType;

/// A recording, with its sources and the results of its calls numbered as one list of values.
class Recording {
 public:
  struct Source {
    TensorType type;
    Int handle;
  };
  struct Use {
    Int value;
    TensorType type;
  };
  struct Call {
    RecordedCall recorded;
    std::vector<Use> uses;
    Int firstResult;
  };

  explicit Recording(std::span<const double> numbers) : rest_(numbers) {
    for (Int left = count(); left > 0; --left)
      sources.push_back({{dtype(), {take(0, kMaxElements + 1)}}, take(-1, kMaxElements)});
    valueCount = std::ssize(sources);
    for (Int left = count(); left > 0; --left) calls.push_back(call());
    results = uses();
  }

  std::vector<Source> sources;
  std::vector<Call> calls;
  std::vector<Use> results;
  Int valueCount = 0;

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

  TensorType type() {
    TensorType read{dtype(), Shape(take(0, kMaxRank + 1))};
    for (Int& extent : read.shape) extent = take(0, kMaxElements + 1);
    return read;
  }

  std::vector<Use> uses() {
    std::vector<Use> read;
    const Int sourceCount = std::ssize(sources);
    for (Int left = count(); left > 0; --left) {
      const Int number = take(-sourceCount, valueCount - sourceCount);
      read.push_back({number < 0 ? -1 - number : sourceCount + number, type()});
    }
    return read;
  }

  Call call() {
    Call read{{&allKernels()[take(0, std::ssize(allKernels()))], {}, {}}, uses(), valueCount};
    for (Int left = count(); left > 0; --left, ++valueCount)
      read.recorded.results.push_back(type());
    const Int length = count();
    read.recorded.message = rest_.first(length);
    rest_ = rest_.subspan(length);
    return read;
  }

  std::span<const double> rest_;
};

/// Drops the calls that no result needs, and counts how often each value is then used.
std::vector<int> countUses(Recording& recording) {
  std::vector<int> counts(recording.valueCount, 0);
  for (const Recording::Use& use : recording.results) ++counts[use.value];
  for (auto call = recording.calls.rbegin(); call != recording.calls.rend(); ++call) {
    const auto own = std::span(counts).subspan(call->firstResult, call->recorded.results.size());
    if (std::ranges::count(own, 0) == std::ssize(own)) call->recorded.kernel = nullptr;
    if (call->recorded.kernel == nullptr) continue;
    for (const Recording::Use& use : call->uses) ++counts[use.value];
  }
  return counts;
}

/// Numbers that are the same only for calls with the same results. The message is a kernel's
/// attributes as plain data, so this serves every kernel alike.
Ints identityOf(const RecordedCall& call, const Tensors& inputs, program::GraphTracer& tracer) {
  Ints key{call.kernel - allKernels().data(), std::ssize(call.message)};
  for (const double number : call.message) key.push_back(std::bit_cast<Int>(number));
  for (const Tensor& x : inputs) tracer.appendIdentity(x, key);
  return key;
}

}  // namespace

Tensors traceRecording(std::span<const double> numbers, program::GraphTracer& tracer,
                       const std::function<Tensor(Int handle, const TensorType&)>& sourceAt) {
  Recording recording(numbers);
  std::vector<int> usesLeft = countUses(recording);
  std::vector<OptionalTensor> values(recording.valueCount);
  for (auto value = values.begin(); const auto& [type, handle] : recording.sources)
    *value++ = sourceAt(handle, type);

  // A value is let go at its last use, so that computing constants takes no more memory than the
  // function did. One that the cpu backend made may be used as another dtype than it has.
  const auto tensorsOf = [&](const std::vector<Recording::Use>& uses) {
    Tensors tensors;
    for (const auto& [value, type] : uses) {
      tensors.push_back(ops::cast(values[value]->withShape(type.shape), type.dtype));
      if (--usesLeft[value] == 0) values[value].reset();
    }
    return tensors;
  };
  std::map<Ints, Tensors> earlierResults;
  for (const auto& [call, uses, firstResult] : recording.calls) {
    if (call.kernel == nullptr) continue;
    tracer.setKernelName(call.kernel->name);
    const Tensors inputs = tensorsOf(uses);
    Tensors constants;
    Tensors& results = std::ranges::all_of(inputs, &Tensor::hasValues)
                           ? constants
                           : earlierResults[identityOf(call, inputs, tracer)];
    if (results.size() != call.results.size()) results = call.trace(inputs);
    for (Int value = firstResult; const Tensor& result : results) {
      if (usesLeft[value] > 0) values[value] = result;
      ++value;
    }
  }
  return tensorsOf(recording.results);
}

program::Graph graphOf(std::span<const double> recording, TensorStore& store) {
  program::GraphTracer tracer;
  return tracer.finish(traceRecording(recording, tracer, [&](Int handle, const TensorType& type) {
    return handle < 0 ? tracer.addInput(type) : store.at(handle);
  }));
}

}  // namespace argand::bindings
