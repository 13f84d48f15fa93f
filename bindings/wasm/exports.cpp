// What JavaScript can call; js/runtime/module.ts has the same list as a type.

#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include "bindings/session.h"
#include "compute/interleave.h"
#include "compute/winograd.h"
#include "core/cache.h"

namespace argand::bindings {
namespace {

using emscripten::val;

constexpr Index kStagingBytes = 1 << 16;

Session session;
Block staging;

template <class T>
val viewOf(const T* data, std::size_t count) {
  return val(emscripten::typed_memory_view(count, data));
}

/// JSON, which crosses into JavaScript far faster than objects built through Embind.
std::string kernelTable() {
  std::string json = "[";
  for (const Kernel& row : allKernels()) {
    json.append(R"({"name":")")
        .append(row.name)
        .append(R"(","parameters":")")
        .append(row.parameters)
        .append("\"");
    if (row.isPrivate) json.append(R"(,"isPrivate":true)");
    if (row.comparesStrings) json.append(R"(,"comparesStrings":true)");
    if (row.shapeDependsOnValues) json.append(R"(,"shapeDependsOnValues":true)");
    json.append("},");
  }
  json.back() = ']';
  return json;
}

std::string dtypeTable() {
  std::string json = "[";
  const auto add = [&](const auto&... parts) { (MessagePart(parts).appendTo(json), ...); };
  for (const TypeInfo& type : typeTable()) {
    add(R"({"name":")", type.name, R"(","numpy":")", type.numpy, R"(","tensorflowName":")",
        type.tensorflowName, R"(","tensorflow":)", type.tensorflow, R"(,"bytes":)", type.bytes,
        R"(,"heldAs":")", type.heldAs, R"("},)");
  }
  json.back() = ']';
  return json;
}

val message(unsigned leastLength) {
  std::vector<double>& numbers = session.message();
  const int status = session.guarded("arguments", [&] {
    if (numbers.size() < leastLength) numbers.resize(leastLength);
    return 0;
  });
  return status == Session::kFailed ? val::null() : viewOf(numbers.data(), numbers.size());
}

int allocate(int dtype, double size) {
  return session.guarded("tensor", [&] {
    return session.store().add(
        Tensor::allocate(static_cast<DType>(dtype), {static_cast<Int>(size)}));
  });
}

int duplicate(int handle) {
  return session.guarded("tensor", [&] { return session.store().add(session.store().at(handle)); });
}

// To return a std::string, Embind would allocate, and memory may have run out.

val error() { return val::u8string(session.error()); }

val describe(int program) {
  std::string text;
  const int status = session.guarded("explain", [&] {
    text = session.programAt(program).describe();
    return 0;
  });
  return status == Session::kFailed ? val::null() : val::u8string(text.c_str());
}

val bytesOf(int handle, int plane) {
  const Tensor& x = session.store().at(handle);
  return viewOf(x.data<std::uint8_t>(plane), x.planeBytes());
}

/// Complex values cross the boundary interleaved, in pieces that fit the staging buffer.
void splitStaged(int handle, int first, int count) {
  Tensor& z = session.store().at(handle);
  dispatchFloat(realOf(z.dtype()), [&]<class T> {
    compute::splitPairs(staging.as<T>(), count, z.writable<T>(0) + first, z.writable<T>(1) + first);
  });
}

void joinStaged(int handle, int first, int count) {
  const Tensor& z = session.store().at(handle);
  dispatchFloat(realOf(z.dtype()), [&]<class T> {
    compute::joinPairs(z.data<T>(0) + first, z.data<T>(1) + first, count, staging.as<T>());
  });
}

val streamBlock(int stream) {
  const std::span<float> block = session.streamAt(stream).block();
  return viewOf(block.data(), block.size());
}

val streamReport(int stream, int index) {
  const std::span<const std::uint8_t> bytes = session.streamAt(stream).report(index);
  return viewOf(bytes.data(), bytes.size());
}

int streamState(int stream, int index) {
  return session.guarded(
      "getState", [&] { return session.store().add(session.streamAt(stream).state(index)); });
}

int setStreamState(int stream, int index, int handle) {
  return session.guarded("setState", [&] {
    session.streamAt(stream).setState(index, session.store().at(handle));
    return 0;
  });
}

int resetStream(int stream) {
  return session.guarded("reset", [&] {
    session.streamAt(stream).reset();
    return 0;
  });
}

}  // namespace

// These are plain exports, because each call through Embind takes time and leaves garbage.

extern "C" EMSCRIPTEN_KEEPALIVE int runKernel(int row, int length) {
  return session.run(allKernels()[row], length);
}

extern "C" EMSCRIPTEN_KEEPALIVE int replay(int program, int length) {
  return session.replay(program, length);
}

extern "C" EMSCRIPTEN_KEEPALIVE void releaseTensor(int handle) { session.store().release(handle); }

extern "C" EMSCRIPTEN_KEEPALIVE int runStream(int stream, int count) {
  return session.guarded("stream", [&] { return session.streamAt(stream).process(count) ? 1 : 0; });
}

EMSCRIPTEN_BINDINGS(argand) {
  using emscripten::function;
  staging = Block(kStagingBytes);
  function("kernelTable", kernelTable);
  function("dtypeTable", dtypeTable);
  function("message", message);
  function("error", error);
  function("allocate", allocate);
  function("duplicate", duplicate);
  function("compile", +[](int length) { return session.compile(length); });
  function(
      "profile", +[](int program, int length, const val& now) {
        return session.profile(program, length, [&] { return now().as<double>(); });
      });
  function("describe", describe);
  function(
      "programBytes",
      +[](int program) { return static_cast<double>(session.programAt(program).keptBytes()); });
  function("releaseProgram", +[](int program) { session.releaseProgram(program); });
  function(
      "openStream", +[](int program, int length) { return session.openStream(program, length); });
  function("streamBlock", streamBlock);
  function(
      "streamLatency",
      +[](int stream) { return static_cast<int>(session.streamAt(stream).latency()); });
  function("streamReport", streamReport);
  function("streamState", streamState);
  function("setStreamState", setStreamState);
  function("resetStream", resetStream);
  function("releaseStream", +[](int stream) { session.releaseStream(stream); });
  function("bytesOf", bytesOf);
  function("staging", +[] { return viewOf(staging.as<std::uint8_t>(), kStagingBytes); });
  function("splitStaged", splitStaged);
  function("joinStaged", joinStaged);
  function("useWinograd", compute::allowWinograd);
  function("tensorBytes", +[] { return static_cast<double>(Buffer::liveBytes()); });
  function(
      "cacheBytes", +[] {
        return static_cast<double>(planCache().bytes() + weightCache().bytes() +
                                   program::Program::sharedArenaBytes());
      });
  function("heapBytes", +[] { return static_cast<double>(__builtin_wasm_memory_size(0)) * 65536; });
}

}  // namespace argand::bindings
