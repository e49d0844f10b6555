package org.ndops.nd4j;

/** The errors for what the backend lacks. */
final class Unsupported {
    private Unsupported() {}

    static UnsupportedOperationException blas(String routine) {
        return new UnsupportedOperationException("the ndops backend has no BLAS or LAPACK routine " + routine);
    }
}
