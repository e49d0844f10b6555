package org.ndops;

import static org.junit.jupiter.api.Assertions.*;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadingTest {
    private static final URL CLASSES =
            Ndops.class.getProtectionDomain().getCodeSource().getLocation();

    /** Loads the library anew, with a folder that may hold other resources ahead of it. */
    private static Object versionWith(Path folder) throws Throwable {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL(), CLASSES}, null)) {
            return loader.loadClass(Ndops.class.getName()).getMethod("version").invoke(null);
        } catch (InvocationTargetException failure) {
            throw failure.getCause();
        }
    }

    @Test
    void eachClassLoaderCanHaveIt(@TempDir Path empty) throws Throwable {
        assertEquals(Ndops.version(), versionWith(empty));
        assertEquals(Ndops.version(), versionWith(empty));
    }

    @Test
    void theJarHasTheLibrarysVersion() {
        assertEquals(System.getProperty("maven.version.of.ndops"), Ndops.version());
    }

    @Test
    void saysWhenGlibcIsTooOld(@TempDir Path folder) throws Exception {
        String resource = "org/ndops/native/Linux-" + System.getProperty("os.arch") + "/libndops_jni.so";
        String library = new String(
                Files.readAllBytes(Paths.get(CLASSES.toURI()).resolve(resource)), StandardCharsets.ISO_8859_1);
        write(folder.resolve(resource), library.replace("GLIBC_2.", "GLIBC_9."));
        String message = assertThrows(UnsatisfiedLinkError.class, () -> versionWith(folder))
                .getMessage();
        assertTrue(message.matches(".*version `GLIBC_9[.0-9]+' not found.*"), message);
    }

    @Test
    void saysWhenThePlatformIsUnknown(@TempDir Path empty) {
        assertFailsWith("os.arch", "riscv64", empty, "native/Linux-riscv64");
    }

    @Test
    void saysWhenItCannotUnpack(@TempDir Path empty) {
        assertFailsWith("org.ndops.tmpdir", empty + File.separator + "absent", empty, "NoSuchFileException");
    }

    private static void assertFailsWith(String property, String value, Path folder, String expected) {
        String usual = System.setProperty(property, value);
        try {
            String message = assertThrows(UnsatisfiedLinkError.class, () -> versionWith(folder))
                    .getMessage();
            assertTrue(message.contains(expected), message);
        } finally {
            System.getProperties().compute(property, (name, set) -> usual);
        }
    }

    private static void write(Path file, String bytes) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, bytes.getBytes(StandardCharsets.ISO_8859_1));
    }
}
