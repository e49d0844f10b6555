package org.ndops.nd4j;

import org.nd4j.linalg.factory.Environment;
import org.ndops.Abi;

/** Thread counts and thresholds reach the library. Its switches for debugging are remembered, and change nothing. */
final class NdopsEnvironment implements Environment {
    private volatile boolean isVerbose;
    private volatile boolean isDebug;
    private volatile boolean isProfiling;
    private volatile boolean isDetectingLeaks;
    private volatile boolean helpersAllowed = true;

    @Override
    public int maxThreads() {
        return Abi.ompGetMaxThreads();
    }

    @Override
    public void setMaxThreads(int count) {
        Abi.setOmpNumThreads(count);
    }

    @Override
    public int maxMasterThreads() {
        return Abi.ompGetMaxThreads();
    }

    @Override
    public void setMaxMasterThreads(int count) {
        Abi.setOmpNumThreads(count);
    }

    @Override
    public int tadThreshold() {
        return Abi.ndops_tad_threshold();
    }

    @Override
    public void setTadThreshold(int count) {
        Abi.setTADThreshold(count);
    }

    @Override
    public int elementwiseThreshold() {
        return Abi.ndops_element_threshold();
    }

    @Override
    public void setElementwiseThreshold(int count) {
        Abi.setElementThreshold(count);
    }

    @Override
    public boolean isVerbose() {
        return isVerbose;
    }

    @Override
    public void setVerbose(boolean on) {
        isVerbose = on;
    }

    @Override
    public boolean isDebug() {
        return isDebug;
    }

    @Override
    public void setDebug(boolean on) {
        isDebug = on;
    }

    @Override
    public boolean isProfiling() {
        return isProfiling;
    }

    @Override
    public void setProfiling(boolean on) {
        isProfiling = on;
    }

    @Override
    public boolean isDetectingLeaks() {
        return isDetectingLeaks;
    }

    @Override
    public void setLeaksDetector(boolean on) {
        isDetectingLeaks = on;
    }

    @Override
    public boolean helpersAllowed() {
        return helpersAllowed;
    }

    @Override
    public void allowHelpers(boolean on) {
        helpersAllowed = on;
    }

    @Override
    public boolean isDebugAndVerbose() {
        return isDebug && isVerbose;
    }

    @Override
    public boolean isCPU() {
        return true;
    }

    @Override
    public int blasMajorVersion() {
        return 0;
    }

    @Override
    public int blasMinorVersion() {
        return 0;
    }

    @Override
    public int blasPatchVersion() {
        return 0;
    }

    @Override
    public void setMaxPrimaryMemory(long bytes) {
        refuseLimit(bytes);
    }

    @Override
    public void setMaxSpecialMemory(long bytes) {
        // There is no device memory to limit.
    }

    @Override
    public void setMaxDeviceMemory(long bytes) {
        // As above.
    }

    @Override
    public void setGroupLimit(int group, long bytes) {
        refuseLimit(bytes);
    }

    @Override
    public void setDeviceLimit(int device, long bytes) {
        refuseLimit(bytes);
    }

    @Override
    public long getGroupLimit(int group) {
        return 0;
    }

    @Override
    public long getDeviceLimit(int device) {
        return 0;
    }

    @Override
    public long getDeviceCouner(int device) {
        throw new UnsupportedOperationException("ndops does not count allocated bytes; see Pointer.physicalBytes()");
    }

    /** A limit that is not positive means none. */
    private static void refuseLimit(long bytes) {
        if (bytes > 0) {
            throw new UnsupportedOperationException(
                    "ndops has no memory limit of its own; set -Dorg.bytedeco.javacpp.maxphysicalbytes");
        }
    }
}
