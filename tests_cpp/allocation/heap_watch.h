#pragma once

#include <cstdint>
#include <functional>

struct HeapUse {
    int64_t allocations;
    int64_t peakBytes;  // The most held at once, beyond what was held at the start.
};

// What the whole process, on any thread, asks of the allocator while `work` runs.
HeapUse heapUseOf(const std::function<void()> &work);
