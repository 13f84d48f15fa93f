#pragma once

#include <atomic>
#include <cstdint>

#include "core/types.h"

namespace argand {

/// Shares numbered chunks of work between the calling thread and any threads that the host lends.
/// The caller never sleeps, which a page's main thread may not do, and never waits for a thread to
/// wake: whatever is left over, it does itself.
class ThreadPool {
 public:
  static constexpr int kMaxThreads = 64;

  /// `seat` is below the job's thread count, and no two threads hold the same one.
  using Work = void (*)(const void* context, int chunk, int seat) noexcept;

  static ThreadPool& instance();

  /// The number of threads that a job started now may use, the caller included: 1 inside a job.
  [[nodiscard]] int available() const { return running_ ? 1 : threads_; }

  /// Counts the caller too. Lent threads take the seats from 1 up; those past the count sit out.
  void setThreads(int threads) { threads_ = threads; }

  /// Returns when every chunk is done.
  void run(int chunks, Work work, const void* context);

  /// The life of a lent thread. Returns after `dismiss`.
  void serve(int seat);
  void dismiss();

  /// How many chunks lent threads have done. Results cannot show that they ever do one.
  [[nodiscard]] unsigned lentChunks() const { return lentChunks_; }

 private:
  /// Does chunks until none is left.
  void drain(int seat);

  int threads_ = 1;
  bool running_ = false;
  Work work_ = nullptr;
  const void* context_ = nullptr;
  int chunks_ = 0;

  alignas(64) std::atomic<std::int32_t> unclaimed_ = 0;
  alignas(64) std::atomic<std::int32_t> unfinished_ = 0;
  alignas(64) std::atomic<std::int32_t> wakeups_ = 0;
  std::atomic<std::int32_t> sleepers_ = 0;
  std::atomic<unsigned> lentChunks_ = 0;
  std::atomic<bool> dismissed_ = false;
};

}  // namespace argand
