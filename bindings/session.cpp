#include "bindings/session.h"

#include <algorithm>
#include <cstdio>

#include "core/error.h"

namespace argand::bindings {

int Session::run(const Kernel& kernel, int length) noexcept {
  return guarded(kernel.name, [&] {
    Arguments arguments(std::span(message_).first(length), kernel.parameters, store_);
    Result result = kernel.run(arguments);
    require(arguments.isFinished(), "the table names more parameters than the function has");
    return reply(std::move(result), arguments.handles());
  });
}

int Session::reply(Result result, const Ints& inputHandles) {
  std::span<Tensor> tensors;
  std::span<const Int> numbers;
  Reply kind = Reply::Numbers;
  if (auto* one = std::get_if<Tensor>(&result)) {
    kind = Reply::Tensor;
    tensors = {one, 1};
  } else if (auto* many = std::get_if<Tensors>(&result)) {
    kind = Reply::Tensors;
    tensors = *many;
  } else {
    numbers = *std::get_if<Ints>(&result);
  }

  std::size_t length = 2 + numbers.size();
  for (const Tensor& tensor : tensors) {
    require(tensor.rank() <= kMaxRank, "the result has rank ", tensor.rank(), " and the limit is ",
            kMaxRank);
    length += 3 + tensor.rank();
  }
  if (message_.size() < length) message_.resize(length);
  store_.reserve(tensors.size());

  // Nothing below can fail, so the host gets all of the results or none.
  double* out = message_.data();
  const auto put = [&](auto value) { *out++ = static_cast<double>(value); };
  put(static_cast<int>(kind));
  put(tensors.size() + numbers.size());
  std::ranges::for_each(numbers, put);
  for (Tensor& tensor : tensors) {
    double& handle = *out++;
    put(indexOf(tensor.dtype()));
    put(tensor.rank());
    std::ranges::for_each(tensor.shape(), put);
    const auto input = std::ranges::find_if(
        inputHandles, [&](Int given) { return store_.at(given).sharesDataWith(tensor); });
    handle = input != inputHandles.end() ? inputHandles.begin() - input - 1
                                         : store_.add(std::move(tensor));
  }
  return static_cast<int>(length);
}

void Session::record(const char* name, const std::exception& cause) noexcept {
  const auto* refusal = dynamic_cast<const Error*>(&cause);
  const bool isVerbatim = refusal != nullptr && refusal->verbatim();
  // The standard library throws only when a container cannot have the size asked of it.
  std::snprintf(error_.data(), error_.size(), "%s%s%s", isVerbatim ? "" : name,
                isVerbatim ? "" : ": ", refusal != nullptr ? refusal->what() : "out of memory");
}

}  // namespace argand::bindings
