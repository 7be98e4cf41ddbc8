package dev.varve.shared.text;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Optional;
import java.util.zip.CRC32C;

/** Tells this build of Varve from all others, so that a cache of what one build has worked out is never another's. */
public final class BuildId {
    /** Where the classes do not lie in a jar of their own, each process counts as a build. */
    public static final String OWN = checksumOfJar().orElseGet(Digest::randomId);

    private BuildId() {}

    private static Optional<String> checksumOfJar() {
        CodeSource source = BuildId.class.getProtectionDomain().getCodeSource();
        if (source == null || source.getLocation() == null) {
            return Optional.empty();
        }
        try (FileChannel jar = FileChannel.open(Path.of(source.getLocation().toURI()))) {
            CRC32C sum = new CRC32C();
            sum.update(jar.map(FileChannel.MapMode.READ_ONLY, 0, jar.size()));
            return Optional.of(jar.size() + "-" + sum.getValue());
        } catch (IOException
                | URISyntaxException
                | IllegalArgumentException
                | UnsupportedOperationException
                | FileSystemNotFoundException e) {
            return Optional.empty();
        }
    }
}
