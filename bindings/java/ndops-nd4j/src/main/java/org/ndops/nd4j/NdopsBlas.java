package org.ndops.nd4j;

import org.nd4j.nativeblas.Nd4jBlas;
import org.ndops.Ndops;

/** The threads of matrix products, which are those of every op. */
final class NdopsBlas extends Nd4jBlas {
    private final boolean isMade;

    NdopsBlas() {
        isMade = true;
    }

    /** ND4J's constructor asks for all the host's cores. The library's own default also obeys CPU quotas. */
    @Override
    public void setMaxThreads(int count) {
        if (isMade) {
            Ndops.setThreads(count);
        }
    }

    @Override
    public int getMaxThreads() {
        return Ndops.threads();
    }

    @Override
    public int getBlasVendorId() {
        return Vendor.UNKNOWN.ordinal();
    }
}
