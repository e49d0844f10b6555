/* What the hardware can do at best: loops with no other work, for limits.py to time. Built for the host's CPU. */
#include <pthread.h>
#include <stddef.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define STREAM(to, value) _mm512_stream_ps((float *)(to), value)
#elif defined(__AVX__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define STREAM(to, value) _mm256_stream_ps((float *)(to), value)
#else
#define VECTOR_BYTES 16
#define STREAM(to, value) (*(to) = (value))
#endif

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));

enum { MAX_THREADS = 256, READ_CHAINS = 4, FMA_CHAINS = 12 };

typedef struct {
    const Vector *from;
    Vector *to;
    size_t count;
} Share;

static void keep(Vector value) { __asm__ volatile("" : : "m"(value)); }

void *read_all(void *argument) {
    const Share share = *(Share *)argument;
    Vector sums[READ_CHAINS] = {0};
    for (size_t at = 0; at + READ_CHAINS <= share.count; at += READ_CHAINS) {
        for (int chain = 0; chain < READ_CHAINS; chain++) sums[chain] += share.from[at + chain];
    }
    for (int chain = 0; chain < READ_CHAINS; chain++) keep(sums[chain]);
    return NULL;
}

void *copy_streaming(void *argument) {
    const Share share = *(Share *)argument;
    for (size_t at = 0; at < share.count; at++) STREAM(share.to + at, share.from[at]);
    return NULL;
}

void *copy_by_libc(void *argument) {
    const Share share = *(Share *)argument;
    memcpy(share.to, share.from, share.count * sizeof(Vector));
    return NULL;
}

/* One multiply-add for each float of the share, all in registers. */
void *multiply_add(void *argument) {
    const Share share = *(Share *)argument;
    const Vector factor = share.from[0], addend = share.from[1];
    Vector sums[FMA_CHAINS];
    for (int chain = 0; chain < FMA_CHAINS; chain++) sums[chain] = share.from[chain];
    for (size_t at = 0; at < share.count; at += FMA_CHAINS) {
        for (int chain = 0; chain < FMA_CHAINS; chain++) sums[chain] = sums[chain] * factor + addend;
    }
    for (int chain = 0; chain < FMA_CHAINS; chain++) keep(sums[chain]);
    return NULL;
}

/* Shares `floats` out among threads. For a loop that does not walk memory, every share starts at `from`. */
void run_probe(void *(*loop)(void *), int threads, const Vector *from, Vector *to, size_t floats, int walks) {
    pthread_t workers[MAX_THREADS];
    Share shares[MAX_THREADS];
    const size_t count = floats * sizeof(float) / sizeof(Vector) / (size_t)threads;
    for (int thread = threads - 1; thread >= 0; thread--) {
        const size_t first = walks ? (size_t)thread * count : 0;
        shares[thread] = (Share){from + first, to + first, count};
        if (thread > 0) pthread_create(&workers[thread], NULL, loop, &shares[thread]);
    }
    if (threads > 0) loop(&shares[0]);
    for (int thread = 1; thread < threads; thread++) pthread_join(workers[thread], NULL);
}
