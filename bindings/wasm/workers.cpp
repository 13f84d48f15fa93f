// A worker joins the thread pool by instantiating this module on the shared memory and
// calling `enter` through the function table. It gets none of Emscripten's JavaScript, which is why
// parallel work may neither allocate nor throw.

#include <emscripten/bind.h>

#include <array>
#include <cstdint>

#include "compute/generated/function.h"
#include "core/block.h"
#include "core/thread_pool.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void _emscripten_stack_restore(void* top);
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __wasm_init_tls(void* block);

namespace argand::bindings {
namespace {

constexpr Index kStackBytes = 1 << 18;

std::array<Block, ThreadPool::kMaxThreads> stacks;

/// Must have no stack frame: on entry, the stack pointer is still that of the main thread.
void enter(int worker) {
  _emscripten_stack_restore(stacks[worker].as<std::byte>() + kStackBytes);
  ThreadPool::instance().runWorker(worker);
}

/// Allocates the workers' stacks, and returns the table index of `enter`.
unsigned prepareWorkers(int threads) {
  for (int worker = 1; worker < threads; ++worker) stacks[worker] = Block(kStackBytes);
  return reinterpret_cast<std::uintptr_t>(&enter);
}

}  // namespace

EMSCRIPTEN_BINDINGS(threads) {
  // Catching an exception needs the addresses of thread-local variables, which the linker leaves to
  // a thread runtime to fill in. Without this, every catch misses and the module traps.
  __wasm_init_tls(__builtin_wasm_tls_base());

  compute::GeneratedFunction::expectSharedMemory();

  using emscripten::function;
  function("prepareWorkers", prepareWorkers);
  function("setThreads", +[](int threads) { ThreadPool::instance().setThreads(threads); });
  function("workerChunks", +[] { return ThreadPool::instance().workerChunks(); });
  function("stopWorkers", +[] { ThreadPool::instance().stop(); });
}

}  // namespace argand::bindings
