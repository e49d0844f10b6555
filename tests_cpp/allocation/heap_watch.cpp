// Replaces glibc's allocation functions with ones that count, then forward to the originals.
#include "allocation/heap_watch.h"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace {

std::atomic<int64_t> allocations, heldBytes, peakBytes;

void *counted(void *block) {
    allocations++;
    const int64_t held = heldBytes += malloc_usable_size(block);
    int64_t peak = peakBytes;
    while (held > peak && !peakBytes.compare_exchange_weak(peak, held)) continue;
    return block;
}

}  // namespace

extern "C" {

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

void *malloc(size_t size) noexcept {
    return counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) noexcept {
    return counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size) noexcept {
    heldBytes -= malloc_usable_size(block);
    return counted(__libc_realloc(block, size));
}

void *memalign(size_t alignment, size_t size) noexcept {
    return counted(__libc_memalign(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size) noexcept {
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) noexcept {
    *block = memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

void free(void *block) noexcept {
    heldBytes -= malloc_usable_size(block);
    __libc_free(block);
}

}  // extern "C"

HeapUse heapUseOf(const std::function<void()> &work) {
    const int64_t allocationsBefore = allocations, heldBefore = heldBytes;
    peakBytes = heldBefore;
    work();
    return {allocations - allocationsBefore, peakBytes - heldBefore};
}
