package dev.varve.pipeline.ingest.format;

import dev.varve.lake.landing.FileLister;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.ZipEntries;
import dev.varve.project.Archives;
import dev.varve.project.FilePattern;
import dev.varve.project.IntakeSettings;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Unpacks the files of a zip archive that a source reads. */
public final class ZipMembers {
    private static final int MOST = 10_000;

    /** @param checksum the same for members that have the same bytes */
    public record Member(String name, Path file, String checksum) {}

    private ZipMembers() {}

    /** Returns them in the order of their names. Their files have names of Varve's, whatever the archive calls them. */
    public static List<Member> unpack(Path archive, IntakeSettings intake, Scratch scratch) throws IOException {
        try (ZipFile zip = open(archive)) {
            List<ZipArchiveEntry> files = Collections.list(zip.getEntries()).stream()
                    .filter(entry -> !entry.isDirectory()
                            && !entry.getName().startsWith("__MACOSX/")
                            && !FileLister.isNeverRead(entry.getName()))
                    .sorted(Comparator.comparing(ZipArchiveEntry::getName))
                    .toList();
            Optional<Predicate<String>> asked = intake.position().members().map(FilePattern::inAnyCase);
            List<ZipArchiveEntry> wanted = files.stream()
                    .filter(entry -> asked.map(glob ->
                                    glob.test(entry.getName()) || glob.test(FilePattern.nameOf(entry.getName())))
                            .orElse(!Formats.isProse(entry.getName())))
                    .toList();
            if (wanted.isEmpty()) {
                throw new IOException(
                        files.isEmpty()
                                ? "it holds no file. Deliver it again, or add it to exclude"
                                : "it holds no file to read, but only %s. Set members to a glob for those that are meant"
                                        .formatted(Words.list(files.stream()
                                                .map(ZipArchiveEntry::getName)
                                                .toList())));
            }
            if (wanted.size() > MOST) {
                throw new IOException("it holds more than the limit of " + Words.count(MOST, "file"));
            }
            FileLimits.checkUnpacked(
                    Files.size(archive),
                    wanted.stream()
                            .mapToLong(ZipArchiveEntry::getSize)
                            .reduce(0, (sum, size) -> sum + Math.min(size, Long.MAX_VALUE / MOST)));
            List<Member> members = new ArrayList<>();
            for (ZipArchiveEntry entry : wanted) {
                check(zip, entry, intake, members);
                members.add(new Member(
                        entry.getName(),
                        copy(zip, entry, scratch.newFile("member")),
                        entry.getCrc() + "/" + entry.getSize()));
            }
            return members;
        }
    }

    private static ZipFile open(Path archive) throws IOException {
        try {
            return ZipFile.builder().setPath(archive).setCharset("IBM437").get();
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("it is not a whole zip archive: it is cut off or damaged. Deliver it again", e);
        }
    }

    private static void check(ZipFile zip, ZipArchiveEntry entry, IntakeSettings intake, List<Member> before)
            throws IOException {
        String name = entry.getName();
        if (!zip.canReadEntryData(entry)) {
            throw new IOException(
                    name
                            + " in it has a password, or is packed by a method that Varve does not have. Deliver it as a plain zip archive");
        }
        if (Archives.isArchive(name)
                || (intake.format().isEmpty() && Formats.byName(name).isEmpty())) {
            throw new IOException(
                    "it holds %s, which is in no format that Varve reads there. Set members to a glob for the files that are meant, or set format"
                            .formatted(name));
        }
        if (!before.isEmpty() && before.get(before.size() - 1).name.equals(name)) {
            throw new IOException("it holds two files named %s. Deliver it again".formatted(name));
        }
    }

    private static Path copy(ZipFile zip, ZipArchiveEntry entry, Path target) throws IOException {
        try (OutputStream file = Files.newOutputStream(target);
                InputStream bytes = ZipEntries.checked(zip, entry)) {
            if (bytes.transferTo(file) != entry.getSize()) {
                throw new EOFException();
            }
            return target;
        } catch (IOException e) {
            throw Failure.messageOf(e).contains("space")
                    ? e
                    : new IOException(entry.getName() + " in it is damaged. Deliver it again", e);
        }
    }
}
