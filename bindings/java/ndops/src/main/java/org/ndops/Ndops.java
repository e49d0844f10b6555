package org.ndops;

/** The library's process-wide facts and settings. */
public final class Ndops {
    private Ndops() {}

    /**
     * The library's version.
     *
     * @return text such as {@code 1.2.3}
     */
    public static String version() {
        return Memory.string(Abi.ndops_version());
    }

    /**
     * The instruction set in use, which the environment variable {@code NDOPS_CPU} caps.
     *
     * @return {@code baseline}, {@code avx2}, {@code avx512} or {@code neon}
     */
    public static String cpuLevel() {
        return Memory.string(Abi.ndops_cpu_level());
    }

    /**
     * How many threads a large op uses. Results are the same on any number.
     *
     * @return the number, the caller's included
     */
    public static int threads() {
        return Abi.ompGetMaxThreads();
    }

    /**
     * Sets how many threads a large op uses.
     *
     * @param count a positive number, which is capped at 256
     */
    public static void setThreads(int count) {
        Abi.setOmpNumThreads(count);
    }

    /**
     * Counts the ops that the process has run without error.
     *
     * @return the count, over all threads
     */
    public static long opsExecuted() {
        return Abi.ndops_ops_executed();
    }
}
