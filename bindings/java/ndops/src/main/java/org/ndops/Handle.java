package org.ndops;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Owns a native array or graph. It is deleted once it is closed, or its Java owner is collected, and no call is using
 * it. So a close that races with an op cannot free memory under it.
 */
final class Handle extends PhantomReference<Object> {
    enum Kind {
        ARRAY("array", Abi::ndops_array_delete),
        GRAPH("graph", Abi::ndops_graph_delete),
        COMPILED_GRAPH("compiled graph", Abi::ndops_graph_delete_compiled);

        private final String noun;
        private final LongConsumer delete;

        Kind(String noun, LongConsumer delete) {
            this.noun = noun;
            this.delete = delete;
        }
    }

    private static final int CLOSED = Integer.MIN_VALUE;
    private static final AtomicIntegerFieldUpdater<Handle> STATE =
            AtomicIntegerFieldUpdater.newUpdater(Handle.class, "state");
    private static final ReferenceQueue<Object> ABANDONED = new ReferenceQueue<>();
    /** A reference is queued only while it is itself reachable. */
    private static final Set<Handle> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Thread reclaimer = new Thread(Handle::closeAbandoned, "ndops-reclaimer");
        reclaimer.setDaemon(true);
        reclaimer.start();
    }

    private final Kind kind;
    private final long address;
    /** The number of calls in progress, and the bit {@link #CLOSED}. */
    private volatile int state;

    Handle(Object owner, Kind kind, long address) {
        super(owner, ABANDONED);
        this.kind = kind;
        this.address = address;
        OPEN.add(this);
        // A thread that drops arrays faster than the reclaimer frees them must do some of that itself.
        Reference<?> abandoned = ABANDONED.poll();
        if (abandoned != null) {
            ((Handle) abandoned).close();
        }
    }

    /** The address, which is valid until the matching {@link #release}. */
    long acquire() {
        for (int seen = state; seen >= 0; seen = state) {
            if (STATE.compareAndSet(this, seen, seen + 1)) {
                return address;
            }
        }
        throw new IllegalStateException("the " + kind.noun + " is closed");
    }

    void release() {
        if (STATE.decrementAndGet(this) == CLOSED) {
            kind.delete.accept(address);
        }
    }

    /** Runs a native call on the address. */
    <T> T using(LongFunction<T> call) {
        long acquired = acquire();
        try {
            return call.apply(acquired);
        } finally {
            release();
        }
    }

    void close() {
        if (STATE.getAndUpdate(this, seen -> seen | CLOSED) == 0) {
            kind.delete.accept(address);
        }
        OPEN.remove(this);
    }

    boolean isClosed() {
        return state < 0;
    }

    private static void closeAbandoned() {
        try {
            while (true) {
                ((Handle) ABANDONED.remove()).close();
            }
        } catch (InterruptedException stopped) {
            // Threads that make arrays go on reclaiming.
        }
    }
}
