package org.ndops.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class JnaExampleTest {
    private static final float[][] TALL = {{1, 2}, {3, 4}, {5, 6}};

    @Test
    void multiplies() {
        assertArrayEquals(new float[] {21, 43, 65}, JnaExample.multiply(TALL, new float[][] {{1}, {10}}));
    }

    @Test
    void reportsTheLibrarysMessage() {
        String message = assertThrows(IllegalArgumentException.class, () -> JnaExample.multiply(TALL, TALL))
                .getMessage();
        assertTrue(message.contains("matmul") && message.contains("[3, 2]"), message);
    }
}
