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

constinit ThreadPool sharedPool;

}  // namespace

ThreadPool& ThreadPool::instance() { return sharedPool; }

void ThreadPool::drain(int seat) {
  for (std::int32_t left = unclaimed_; left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    // The job's fields are read only with a chunk in hand, when the job cannot end or change.
    work_(context_, chunks_ - left, seat);
    --unfinished_;
    left = unclaimed_;
  }
}

void ThreadPool::run(int chunks, Work work, const void* context) {
  running_ = true;
  work_ = work;
  context_ = context;
  chunks_ = chunks;
  unfinished_ = chunks;
  unclaimed_ = chunks;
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
    while (unclaimed_ == 0 && spins < kSpinsBeforeSleep) ++spins;
    if (spins < kSpinsBeforeSleep) continue;

    const std::int32_t seen = wakeups_;
    ++sleepers_;
    if (unclaimed_ == 0 && !dismissed_) sleepWhile(wakeups_, seen);
    --sleepers_;
  }
}

void ThreadPool::dismiss() {
  threads_ = 1;
  dismissed_ = true;
  wakeAll(wakeups_);
}

}  // namespace argand
