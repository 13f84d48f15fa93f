#include "bindings/session.h"

#include <algorithm>

#include "bindings/recording.h"
#include "core/error.h"
#include "program/passes.h"

namespace argand::bindings {

using program::StreamOptions;

template <>
struct Parameter<StreamOptions>
    : Fields<StreamOptions, &StreamOptions::channels, &StreamOptions::outputChannels,
             &StreamOptions::frameStep, &StreamOptions::fftLength, &StreamOptions::sampleRate,
             &StreamOptions::hostRate, &StreamOptions::blockLength, &StreamOptions::blockUnit> {};

namespace {

template <class T>
using Slots = std::vector<std::unique_ptr<T>>;

/// Puts the item in the first vacant slot, and returns the slot's number.
template <class T>
int addTo(Slots<T>& slots, std::unique_ptr<T> item) {
  const auto number = std::ranges::find(slots, nullptr, &std::unique_ptr<T>::get) - slots.begin();
  if (number == std::ssize(slots)) slots.emplace_back();
  slots[number] = std::move(item);
  return static_cast<int>(number);
}

template <class T>
bool isInUse(const Slots<T>& slots, int number) {
  return number >= 0 && number < std::ssize(slots) && slots[number];
}

}  // namespace

int Session::run(const Kernel& kernel, int length) noexcept {
  return guarded(kernel.name, [&] {
    Arguments arguments(std::span(message_).first(length), kernel.parameters, store_.slots());
    Result result = kernel.run(arguments);
    require(arguments.isFinished(), "the table names more parameters than the function has");
    return reply(std::move(result), arguments.onlyTensor());
  });
}

int Session::compile(int length) noexcept {
  return guarded("compile", [&] {
    program::Graph graph = graphOf(std::span(message_).first(length), store_);
    program::optimize(graph);
    return addTo(programs_, std::make_unique<program::Program>(graph));
  });
}

std::vector<const Tensor*> Session::inputsInMessage(int length) {
  std::vector<const Tensor*> inputs(length);
  for (int k = 0; k < length; ++k) inputs[k] = &store_.at(static_cast<Int>(message_[k]));
  return inputs;
}

int Session::replay(int program, int length) noexcept {
  return guarded("compile",
                 [&] { return reply(programAt(program).run(inputsInMessage(length)), nullptr); });
}

int Session::profile(int program, int length, const std::function<double()>& now) noexcept {
  return guarded("profile", [&] {
    const Reals times = programAt(program).profile(inputsInMessage(length), now);
    message_.resize(std::max(message_.size(), times.size()));
    std::ranges::copy(times, message_.begin());
    return static_cast<int>(times.size());
  });
}

program::Program& Session::programAt(int number) {
  require(isInUse(programs_, number), "the program is disposed");
  return *programs_[number];
}

void Session::releaseProgram(int number) noexcept {
  if (isInUse(programs_, number)) programs_[number].reset();
}

int Session::openStream(int program, int length) noexcept {
  return guarded("createStream", [&] {
    require(isInUse(programs_, program), "the program is disposed");
    std::unique_ptr<program::Program> taken = std::move(programs_[program]);
    Arguments arguments(std::span(message_).first(length), kStreamParameters, store_.slots());
    Ints sources = arguments.integers();
    Tensors state = arguments.tensors();
    Tensor window = read<Tensor>(arguments);
    return addTo(streams_, std::make_unique<program::Stream>(std::move(taken), std::move(sources),
                                                             std::move(state), std::move(window),
                                                             read<StreamOptions>(arguments)));
  });
}

program::Stream& Session::streamAt(int number) {
  require(isInUse(streams_, number), "the stream is disposed");
  return *streams_[number];
}

void Session::releaseStream(int number) noexcept {
  if (isInUse(streams_, number)) streams_[number].reset();
}

int Session::reply(Result result, const Tensor* onlyInput) {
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
  // Making room in the store may move the input, so its planes are noted first.
  const Buffer real = onlyInput != nullptr ? onlyInput->buffer(0) : Buffer(),
               imag = onlyInput != nullptr ? onlyInput->buffer(1) : Buffer();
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
    const bool isView = tensor.buffer(0) == real && tensor.buffer(1) == imag;
    handle = isView ? kView : store_.add(std::move(tensor));
  }
  return static_cast<int>(length);
}

void Session::record(std::string_view name, std::string_view cause) noexcept {
  std::size_t length = 0;
  for (const std::string_view part : {name, std::string_view(name.empty() ? "" : ": "), cause})
    length += part.copy(&error_[length], error_.size() - 1 - length);
  error_[length] = 0;
}

}  // namespace argand::bindings
