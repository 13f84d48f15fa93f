#include "core/thread_pool.h"

namespace argand {
namespace {

// About 100 microseconds: long enough to catch a model's next kernel without a system call.
constexpr int kSpinsBeforeSleep = 200'000;

// Emscripten's std::atomic::wait needs its own thread runtime, which our workers do not have.
void sleepWhile(std::atomic<std::int32_t>& word, std::int32_t value) {
#ifdef __wasm__
  __builtin_wasm_memory_atomic_wait32(reinterpret_cast<int*>(&word), value, -1);
#else
  word.wait(value);
#endif
}

void wakeAll(std::atomic<std::int32_t>& word) {
  ++word;
#ifdef __wasm__
  __builtin_wasm_memory_atomic_notify(reinterpret_cast<int*>(&word), ThreadPool::kMaxThreads);
#else
  word.notify_all();
#endif
}

// A job's thread count and its unclaimed chunks share one word, so that a claim checks both at
// once.
constexpr int kChunkBits = 24;

constexpr int chunksIn(std::int32_t state) { return state & ((1 << kChunkBits) - 1); }

constexpr bool hasWorkFor(int worker, std::int32_t state) {
  return chunksIn(state) > 0 && worker < state >> kChunkBits;
}

constinit ThreadPool sharedPool;

#ifdef __wasm__
// A global of WebAssembly, of which each instance has its own. Workers have no thread-local
// storage.
[[clang::address_space(1)]] int ownIndex = 0;
#else
thread_local int ownIndex = 0;
#endif

}  // namespace

ThreadPool& ThreadPool::instance() { return sharedPool; }

int ThreadPool::currentWorker() { return ownIndex; }

int ThreadPool::takeChunk(int worker) {
  for (int thread = worker;; thread = (thread + 1) % sharers_) {
    const int chunk = shares_[thread].next++;
    if (chunk < startOfShare(thread + 1)) return chunk;
  }
}

void ThreadPool::runChunks(int worker) {
  for (std::int32_t state = unclaimed_; hasWorkFor(worker, state);) {
    if (!unclaimed_.compare_exchange_weak(state, state - 1)) continue;
    // The job's fields are read only after claiming a chunk, when the job cannot end or change.
    work_(context_, takeChunk(worker), worker);
    if (worker > 0) ++workerChunks_;
    --unfinished_;
    state = unclaimed_;
  }
}

void ThreadPool::run(int chunks, Work work, const void* context) {
  running_ = true;
  work_ = work;
  context_ = context;
  chunks_ = chunks;
  sharers_ = threads_;
  for (int thread = 0; thread < sharers_; ++thread) shares_[thread].next = startOfShare(thread);
  unfinished_ = chunks;
  unclaimed_ = threads_ << kChunkBits | chunks;
  if (sleepers_ > 0) wakeAll(wakeups_);
  runChunks(0);
  while (unfinished_ > 0) {
  }
  running_ = false;
}

void ThreadPool::runWorker(int worker) {
  ownIndex = worker;
  while (!stopped_) {
    runChunks(worker);
    int spins = 0;
    while (!hasWorkFor(worker, unclaimed_) && spins < kSpinsBeforeSleep) ++spins;
    if (spins < kSpinsBeforeSleep) continue;

    const std::int32_t seen = wakeups_;
    ++sleepers_;
    if (!hasWorkFor(worker, unclaimed_) && !stopped_) sleepWhile(wakeups_, seen);
    --sleepers_;
  }
}

void ThreadPool::stop() {
  threads_ = 1;
  stopped_ = true;
  wakeAll(wakeups_);
}

}  // namespace argand
