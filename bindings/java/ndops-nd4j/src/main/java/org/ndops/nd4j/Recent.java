package org.ndops.nd4j;

import java.util.concurrent.atomic.AtomicReferenceArray;

/** A fixed-size cache with no lock and no key objects. Each hash has two places; the caller checks what is there. */
final class Recent<T> {
    private static final int BITS = 12;

    private final AtomicReferenceArray<T> slots = new AtomicReferenceArray<>(2 << BITS);

    static long mix(long hash, long value) {
        return (Long.rotateLeft(hash, 23) ^ value) * 0x9E3779B97F4A7C15L;
    }

    static long mix(long hash, long[] values) {
        for (long value : values) {
            hash = mix(hash, value);
        }
        return hash;
    }

    /** The entry in place 0 or 1, or null. */
    T get(long hash, int place) {
        return slots.get(first(hash) + place);
    }

    T add(long hash, T entry) {
        slots.set(first(hash) + 1, slots.getAndSet(first(hash), entry));
        return entry;
    }

    void clear() {
        for (int slot = 0; slot < slots.length(); slot++) {
            slots.set(slot, null);
        }
    }

    private static int first(long hash) {
        return 2 * (int) (hash >>> (Long.SIZE - BITS));
    }
}
