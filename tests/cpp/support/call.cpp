#include "support/call.h"

#include <iomanip>
#include <sstream>

#include "bindings/session.h"
#include "core/cache.h"
#include "support/tensors.h"

namespace argand::testing {
namespace {

using bindings::Session, bindings::Tag;

constexpr std::string_view kDTypeLetters = "bifdczs";

std::vector<std::string> piecesOf(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

Reals parseNumbers(const std::string& text) {
  Reals numbers;
  for (const std::string& piece : piecesOf(text, ',')) numbers.push_back(std::stod(piece));
  return numbers;
}

TensorRecipe parseTensor(const std::string& word) {
  const std::size_t close = word.find(']');
  const Reals shape = parseNumbers(word.substr(2, close - 2));
  return {static_cast<DType>(kDTypeLetters.find(word[0])),
          {shape.begin(), shape.end()},
          parseNumbers(word.substr(std::min(close + 2, word.size())))};
}

Argument parseArgument(std::istream& stream) {
  std::string word;
  if (stream.peek() == '\'') {
    stream >> std::quoted(word, '\'');
    return {Tag::Text, {}, word, {}};
  }
  stream >> word;
  const std::string inside = word.substr(1, word.size() - 2);
  if (word == "_") return {};
  if (word[0] == '[') return {Tag::List, parseNumbers(inside), {}, {}};
  if (word.find('[') == 1) return {Tag::Tensor, {}, {}, {parseTensor(word)}};
  if (word[0] != '(') return {Tag::Number, parseNumbers(word), {}, {}};
  Argument list{Tag::Tensors, {}, {}, {}};
  for (const std::string& piece : piecesOf(inside, ';')) list.tensors.push_back(parseTensor(piece));
  return list;
}

template <class Numbers>
std::string withCommas(const Numbers& numbers) {
  std::ostringstream text;
  text.precision(17);
  for (const auto& number : numbers) text << (&number == numbers.data() ? "" : ",") << number;
  return text.str();
}

std::string writtenArgument(const Argument& argument) {
  std::string tensors;
  for (const auto& [dtype, shape, values] : argument.tensors) {
    if (!tensors.empty()) tensors += ';';
    tensors += kDTypeLetters[static_cast<int>(dtype)] + ("[" + withCommas(shape) + "]");
    if (!values.empty()) tensors += "=" + withCommas(values);
  }
  if (argument.tag == Tag::Number) return withCommas(argument.numbers);
  if (argument.tag == Tag::List) return "[" + withCommas(argument.numbers) + "]";
  if (argument.tag == Tag::Text) return "'" + argument.text + "'";
  if (argument.tag == Tag::Tensor) return tensors;
  return argument.tag == Tag::Tensors ? "(" + tensors + ")" : "_";
}

Tensor make(const TensorRecipe& recipe, unsigned seed) {
  if (recipe.values.empty() && recipe.dtype != DType::String) {
    return randomTensor(recipe.dtype, recipe.shape, seed);
  }
  const Reals values = recipe.values.empty() ? Reals{1, 0, 2, 1} : recipe.values;
  Tensor x = Tensor::allocate(recipe.dtype, recipe.shape);
  dispatchReal(x.dtype() == DType::String ? DType::Int32 : realOf(x.dtype()), [&]<class T> {
    for (int plane = 0; plane < x.planes(); ++plane) {
      for (Index i = 0; i < x.size(); ++i) {
        double value = values[(i + plane) % values.size()];
        if (x.dtype() == DType::Bool) value = value != 0;
        if (std::integral<T>) value = std::fmin(std::fmax(value, -0x1p31), 0x1p31 - 1);
        x.writable<T>(plane)[i] = static_cast<T>(value);
      }
    }
  });
  return x;
}

std::string bytesOf(const Tensor& x) {
  std::string bytes;
  for (int plane = 0; plane < x.planes(); ++plane) {
    bytes.append(x.data<char>(plane), x.size() * planeElementBytes(x.dtype()));
  }
  return bytes;
}

/// A Session that holds a call's inputs.
class Host {
 public:
  Host(const Call& call, std::uint8_t paint) : kernel_(*call.kernel), route_(call.route) {
    const WatchedHeap heap({.paint = paint});
    for (const Argument& argument : call.arguments) encode(argument);
    originalInputs_ = inputBytes();
    if (route_ != Route::Direct) request_ = recording();
  }

  void run(const HeapRules& rules, Outcome& outcome) {
    session_.message() = request_;
    const Int tensorBytes = Buffer::liveBytes();
    int length = 0;
    {
      const WatchedHeap heap(rules);
      const auto given = static_cast<int>(request_.size());
      length = route_ == Route::Direct ? session_.run(kernel_, given) : compileAndReplay(given);
      outcome.allocations = WatchedHeap::requests();
    }
    if (length == Session::kFailed) {
      outcome.error = session_.error();
      if (outcome.error.empty()) FAIL("the error is empty");
    } else {
      takeReply(std::span(session_.message()).first(length), outcome.result);
    }
    if (Buffer::liveBytes() != tensorBytes) FAIL("a tensor was leaked");
    if (inputBytes() != originalInputs_) FAIL("an input was changed");
  }

  ReplayCost replayCost() {
    session_.message() = request_;
    program::Program& program =
        session_.programAt(session_.compile(static_cast<int>(request_.size())));
    std::vector<const Tensor*> inputs;
    for (int k = 0; k < std::ssize(inputs_) && isInput(k); ++k) inputs.push_back(&inputs_[k]);
    const bool hasOpaqueStep = program.describe().find("(opaque)") != std::string::npos;
    program.run(inputs);
    // A step holds its tables, so it must not need the cache.
    planCache().clear();
    const WatchedHeap heap;
    const Tensors results = program.run(inputs);
    // The list, each shape, and for each new plane its block and its count of owners.
    Int forResults = results.empty() ? 0 : 1;
    for (const Tensor& x : results) {
      forResults += x.rank() > 0 ? 1 : 0;
      for (int plane = 0; plane < x.planes(); ++plane)
        forResults += x.buffer(plane).owners() == 1 ? 2 : 0;
    }
    return {WatchedHeap::requests() - forResults, hasOpaqueStep};
  }

 private:
  void put(auto... numbers) { (request_.push_back(static_cast<double>(numbers)), ...); }

  [[nodiscard]] bool isInput(int handle) const { return route_ == Route::Program || handle == 0; }

  /// The call is made in another Session to learn its results' types. Handles are positions here.
  Reals recording() {
    Session other;
    for (const Tensor& x : inputs_) other.store().add(x);
    const Reals message = other.message() = std::exchange(request_, {});
    const int length = other.run(kernel_, static_cast<int>(message.size()));
    REQUIRE(length != Session::kFailed);
    std::vector<Reals> types;
    for (auto at = other.message().begin() + 2; at < other.message().begin() + length;) {
      const auto end = at + 3 + static_cast<int>(at[2]);
      types.emplace_back(at + 1, end);
      at = end;
    }
    const auto putAll = [&](const auto& numbers) {
      for (const auto number : numbers) put(number);
    };

    put(inputs_.size());
    for (int k = 0; k < std::ssize(inputs_); ++k)
      put(inputs_[k].dtype(), inputs_[k].size(), isInput(k) ? -1 : k);
    put(1, &kernel_ - bindings::allKernels().data(), inputs_.size());
    for (int k = 0; k < std::ssize(inputs_); ++k) {
      put(-1 - k, inputs_[k].dtype(), inputs_[k].rank());
      putAll(inputs_[k].shape());
    }
    put(types.size());
    std::ranges::for_each(types, putAll);
    put(message.size());
    putAll(message);
    put(types.size());
    for (int k = 0; k < std::ssize(types); ++k) {
      put(k);
      putAll(types[k]);
    }
    return request_;
  }

  int compileAndReplay(int length) {
    const int program = session_.compile(length);
    if (program == Session::kFailed) return program;
    int count = 0;
    for (; count < std::ssize(inputs_) && isInput(count); ++count)
      session_.message()[count] = count;
    const int replyLength = session_.replay(program, count);
    session_.releaseProgram(program);
    return replyLength;
  }

  void encode(const Argument& argument) {
    put(argument.tag);
    if (argument.tag == Tag::List) put(argument.numbers.size());
    if (argument.tag == Tag::Text) put(argument.text.size());
    if (argument.tag == Tag::Tensors) put(argument.tensors.size());
    for (const double number : argument.numbers) put(number);
    for (const char character : argument.text) put(character);
    for (const TensorRecipe& recipe : argument.tensors) {
      inputs_.push_back(make(recipe, inputs_.size()));
      put(session_.store().add(inputs_.back()), recipe.dtype, recipe.shape.size());
      for (const Int extent : recipe.shape) put(extent);
    }
  }

  void takeReply(std::span<const double> reply, std::string& result) {
    const auto record = [&](std::span<const double> numbers) {
      result.append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
    };
    if (static_cast<bindings::Reply>(reply[0]) == bindings::Reply::Numbers) {
      return record(reply);
    }
    for (reply = reply.subspan(2); !reply.empty();) {
      const auto handle = static_cast<int>(reply[0]);
      const auto dimensions = reply.subspan(3, static_cast<std::size_t>(reply[2]));
      const Tensor& x =
          handle == bindings::Session::kView ? inputs_.at(0) : session_.store().at(handle);
      record(reply.subspan(1, 2 + dimensions.size()));
      result += bytesOf(x.withShape({dimensions.begin(), dimensions.end()}));
      session_.store().release(handle);
      reply = reply.subspan(3 + dimensions.size());
    }
  }

  [[nodiscard]] std::string inputBytes() const {
    std::string bytes;
    for (const Tensor& x : inputs_) bytes += bytesOf(x);
    return bytes;
  }

  const bindings::Kernel& kernel_;
  Route route_;
  Session session_;
  Reals request_;
  Tensors inputs_;
  std::string originalInputs_;
};

/// Makes the call once under each of the rules, in one Session.
std::vector<Outcome> performInTurn(const Call& call, const std::vector<HeapRules>& turns) {
  std::vector<Outcome> outcomes(turns.size());
  const auto bytesElsewhere = [&] {
    clearCaches();
    Int bytes = bytesInUse();
    for (const Outcome& outcome : outcomes) {
      bytes -= static_cast<Int>(outcome.error.capacity() + outcome.result.capacity());
    }
    return bytes;
  };
  // Beyond the length that a string keeps in itself, so that capacities count heap bytes.
  for (Outcome& outcome : outcomes) {
    outcome.error.reserve(kCacheLine);
    outcome.result.reserve(kCacheLine);
  }
  const Int before = bytesElsewhere();
  {
    Host host(call, turns[0].paint);
    for (std::size_t i = 0; i < turns.size(); ++i) host.run(turns[i], outcomes[i]);
  }
  if (const Int leaked = bytesElsewhere() - before; leaked != 0) FAIL(leaked << " bytes leaked");
  return outcomes;
}

}  // namespace

Call::Call(std::string_view written) {
  std::istringstream stream{std::string(written)};
  std::string name;
  stream >> name;
  const bindings::Kernels all = bindings::allKernels();
  const auto row = std::ranges::find(all, name, &bindings::Kernel::name);
  if (row == all.end()) FAIL("there is no kernel " << name);
  kernel = &*row;
  while (!(stream >> std::ws).eof()) arguments.push_back(parseArgument(stream));
  const std::size_t parameters = piecesOf(kernel->parameters, ' ').size();
  if (arguments.size() > parameters) FAIL("too many arguments in " << written);
  arguments.resize(parameters);
}

std::string Call::written() const {
  std::string text = kernel->name;
  for (const Argument& argument : arguments) text += " " + writtenArgument(argument);
  return text;
}

Outcome perform(const Call& call, const HeapRules& rules) {
  return std::move(performInTurn(call, {rules})[0]);
}

ReplayCost replayCostOf(const Call& call) { return Host(call, HeapRules{}.paint).replayCost(); }

void checkEveryAllocationFailure(const Call& call) {
  INFO(call.written());
  const Outcome usual = perform(call);
  REQUIRE(usual.error.empty());
  const std::string shortage = std::string(call.kernel->name) + ": out of memory";
  // Building a program of a composite op makes thousands of small allocations, and trying them all
  // would take quadratic time. Those of the replay come last, and are all tried.
  constexpr Int kMostOfBuilding = 150, kOfReplay = 40;
  const Int stride = call.route == Route::Direct ? 1 : ceilDiv(usual.allocations, kMostOfBuilding);
  for (Int first = 0; first < usual.allocations; ++first) {
    if (first % stride != 0 && first < usual.allocations - kOfReplay) continue;
    for (const Int last : {first, HeapRules::kNever}) {
      INFO("allocations " << first << " to " << last << " fail");
      const auto outcomes = performInTurn(call, {{.firstFailure = first, .lastFailure = last}, {}});
      // A Block tries a second time, so one failure may go unnoticed.
      const bool recovered = last == first && outcomes[0].result == usual.result;
      const std::string& error = outcomes[0].error;
      const bool isShortage = call.route == Route::Direct
                                  ? error.starts_with(shortage)
                                  : error.find(": out of memory") != std::string::npos;
      if (!recovered && !isShortage) {
        FAIL("the error is '" << error << "'");
      }
      if (outcomes[1].result != usual.result) FAIL("the next call went wrong");
    }
  }
}

}  // namespace argand::testing
