/**
 * Fast n-dimensional arrays. Start with {@link org.ndops.NdArray} and {@link org.ndops.Ops}.
 *
 * <pre>{@code
 * try (NdArray x = NdArray.of(new float[] {1, 2, 3, 4}, 2, 2);
 *         NdArray square = Ops.matmul(x, x)) {
 *     System.out.println(square);
 * }
 * }</pre>
 */
package org.ndops;
