#pragma once

#include <thread>
#include <vector>

#include "core/thread_pool.h"

namespace argand::testing {

inline constexpr int kTestThreads = 4;

/// Lends threads to the pool until the program ends, and lets all of them work until then.
inline void lendThreads() {
  struct Lent {
    std::vector<std::thread> threads;

    Lent() {
      for (int seat = 1; seat < kTestThreads; ++seat) {
        threads.emplace_back([seat] { ThreadPool::instance().serve(seat); });
      }
    }
    ~Lent() {
      ThreadPool::instance().dismiss();
      for (std::thread& thread : threads) thread.join();
    }
  };
  static const Lent lent;
  ThreadPool::instance().setThreads(kTestThreads);
}

}  // namespace argand::testing
