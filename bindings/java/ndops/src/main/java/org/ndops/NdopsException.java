package org.ndops;

/** The library refused a call. The message names the op, the value and the rule. */
public final class NdopsException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Native code calls this. */
    private NdopsException(long message) {
        super(Memory.string(message));
    }
}
