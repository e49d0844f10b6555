#pragma once

#include <ndops.h>

// Sets the library's thread count until the end of the scope.
class ThreadCount {
  public:
    explicit ThreadCount(int threads) { setOmpNumThreads(threads); }
    ~ThreadCount() { setOmpNumThreads(previous_); }
    ThreadCount(const ThreadCount &) = delete;
    ThreadCount &operator=(const ThreadCount &) = delete;

  private:
    int previous_ = ompGetMaxThreads();
};
