package dev.varve.lake.storage;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.input.ChecksumInputStream;

/** Reads the entries of a zip archive. */
public final class ZipEntries {
    private ZipEntries() {}

    /** Returns an entry's bytes, which fail at their end unless they have the size and the checksum that the archive lists. */
    public static InputStream checked(ZipFile zip, ZipArchiveEntry entry) throws IOException {
        return ChecksumInputStream.builder()
                .setInputStream(zip.getInputStream(entry))
                .setChecksum(new CRC32())
                .setExpectedChecksumValue(entry.getCrc())
                .setCountThreshold(entry.getSize() + 1)
                .get();
    }
}
