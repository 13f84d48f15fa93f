#include "core/thread_pool.h"

namespace argand {
namespace {

// About 100 microseconds: long enough to catch a model's next kernel without a system call.
constexpr int kSpinsBeforeSleep = 200'000;

// Emscripten's std::atomic::wait needs its own thread runtime, which lent threads do not have.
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

constexpr int chunksIn(std::int32_t offer) { return offer & ((1 << kChunkBits) - 1); }

constexpr bool hasWorkFor(int seat, std::int32_t offer) {
  return chunksIn(offer) > 0 && seat < offer >> kChunkBits;
}

constinit ThreadPool sharedPool;

}  // namespace

ThreadPool& ThreadPool::instance() { return sharedPool; }

void ThreadPool::drain(int seat) {
  for (std::int32_t offer = unclaimed_; hasWorkFor(seat, offer);) {
    if (!unclaimed_.compare_exchange_weak(offer, offer - 1)) continue;
    // The job's fields are read only with a chunk in hand, when the job cannot end or change.
    work_(context_, chunks_ - chunksIn(offer), seat);
    if (seat > 0) ++lentChunks_;
    --unfinished_;
    offer = unclaimed_;
  }
}

void ThreadPool::run(int chunks, Work work, const void* context) {
  running_ = true;
  work_ = work;
  context_ = context;
  chunks_ = chunks;
  unfinished_ = chunks;
  unclaimed_ = threads_ << kChunkBits | chunks;
  if (sleepers_ > 0) wakeAll(wakeups_);
  drain(0);
  while (unfinished_ > 0) {
  }
  running_ = false;
}

void ThreadPool::serve(int seat) {
  while (!dismissed_) {
    drain(seat);
    int spins = 0;
    while (!hasWorkFor(seat, unclaimed_) && spins < kSpinsBeforeSleep) ++spins;
    if (spins < kSpinsBeforeSleep) continue;

    const std::int32_t seen = wakeups_;
    ++sleepers_;
    if (!hasWorkFor(seat, unclaimed_) && !dismissed_) sleepWhile(wakeups_, seen);
    --sleepers_;
  }
}

void ThreadPool::dismiss() {
  threads_ = 1;
  dismissed_ = true;
  wakeAll(wakeups_);
}

}  // namespace argand
