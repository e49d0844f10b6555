package org.ndops.nd4j;

import org.nd4j.common.config.ND4JEnvironmentVars;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.common.io.ClassPathResource;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.cpu.nativecpu.NDArray;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.ndops.Abi;
import org.ndops.Memory;
import org.slf4j.LoggerFactory;

/** ND4J's CPU backend, with ndops in place of libnd4j and OpenBLAS. */
public final class NdopsBackend extends Nd4jBackend {
    private static final Environment ENVIRONMENT = new NdopsEnvironment();

    /** Above the stock CPU backend, whose classes come with this one, and below a GPU's. */
    @Override
    public int getPriority() {
        return BACKEND_PRIORITY_CPU + 1;
    }

    /** Always true: otherwise ND4J would go on to its stock backend, and report that backend's missing library. */
    @Override
    public boolean isAvailable() {
        return true;
    }

    @Override
    public boolean canRun() {
        return true;
    }

    /** ND4J asks for this once it has chosen the backend, and lets what is thrown here reach the program. */
    @Override
    public Resource getConfigurationResource() {
        if ("true".equalsIgnoreCase(System.getenv(ND4JEnvironmentVars.ND4J_MKL_FALLBACK))) {
            throw new IllegalStateException("ND4J_MKL_FALLBACK=true makes ND4J call libnd4j directly; "
                    + "unset it, as ndops has no oneDNN to switch off");
        }
        // Loads the library, or says why not.
        buildInfo();
        return new ClassPathResource("/org/ndops/nd4j/backend.properties", NdopsBackend.class.getClassLoader());
    }

    @Override
    public boolean allowsOrder() {
        return false;
    }

    @Override
    public Class<?> getNDArrayClass() {
        return NDArray.class;
    }

    @Override
    public Environment getEnvironment() {
        return ENVIRONMENT;
    }

    @Override
    public String buildInfo() {
        return Memory.string(Abi.buildInfo());
    }

    @Override
    public void logBackendInit() {
        if (Boolean.parseBoolean(System.getProperty(ND4JSystemProperties.LOG_INITIALIZATION, "true"))) {
            LoggerFactory.getLogger(NdopsBackend.class).info("Backend: {}", buildInfo());
        }
    }
}
