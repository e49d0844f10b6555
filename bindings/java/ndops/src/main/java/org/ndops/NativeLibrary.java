package org.ndops;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Loads the native libraries that the jar holds. */
final class NativeLibrary {
    /** The system property for where to unpack them. */
    private static final String FOLDER = "org.ndops.tmpdir";

    private static final String JNI = "libndops_jni.so";
    /** The loader finds this beside {@link #JNI}. */
    private static final String CORE = "libndops.so.0";

    private static boolean isLoaded;

    private NativeLibrary() {}

    static synchronized void load() {
        if (isLoaded) {
            return;
        }
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        Path parent = Paths.get(System.getProperty(FOLDER, System.getProperty("java.io.tmpdir")))
                .toAbsolutePath();
        try {
            // A path of its own lets each class loader have the library.
            loadIn(Files.createTempDirectory(parent, "ndops"), platform);
        } catch (IOException | UnsatisfiedLinkError cause) {
            UnsatisfiedLinkError error = new UnsatisfiedLinkError("cannot load ndops for " + platform + ": " + cause
                    + " (it is unpacked under " + parent + ", which -D" + FOLDER + " changes)");
            error.initCause(cause);
            throw error;
        }
        isLoaded = true;
    }

    private static void loadIn(Path folder, String platform) throws IOException {
        try {
            unpack(platform, folder.resolve(CORE));
            unpack(platform, folder.resolve(JNI));
            System.load(folder.resolve(JNI).toString());
        } finally {
            // What is mapped stays so. Where deleting it fails, as on NFS, that is no reason to fail.
            for (Path path : new Path[] {folder.resolve(CORE), folder.resolve(JNI), folder}) {
                path.toFile().delete();
            }
        }
    }

    private static void unpack(String platform, Path target) throws IOException {
        String resource = "native/" + platform + "/" + target.getFileName();
        try (InputStream bytes = NativeLibrary.class.getResourceAsStream(resource)) {
            if (bytes == null) {
                throw new IOException("the jar has no org/ndops/" + resource);
            }
            Files.copy(bytes, target);
        }
    }
}
