package dev.varve.project;

import dev.varve.shared.receipt.LandedFile;
import java.util.List;
import java.util.Optional;

/**
 * Where a source's files arrive, and which of them count.
 *
 * @param onSpark whether the executors read them. It shapes no row, so it is in no hash
 */
public record LandingSettings(
        FilePattern files,
        List<FilePattern> exclude,
        Optional<FilePattern> ready,
        Optional<Pick> pick,
        Optional<SameName> sameName,
        Cadence cadence,
        boolean onSpark) {
    static final LandingSettings NONE = new LandingSettings(
            FilePattern.parse(""),
            List.of(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Cadence.UNSTATED,
            false);

    /** What an undated file of events or changes is when it comes again with other bytes. */
    public enum SameName {
        NEW,
        CORRECTED
    }

    public enum Pick {
        ALL,
        LAST
    }

    /** A pattern without a folder stands for a file's name, wherever it is. */
    public boolean excludes(String path) {
        return exclude.stream().anyMatch(pattern -> pattern.matches(path) || pattern.matches(FilePattern.nameOf(path)));
    }

    /** A file that has moved may be excluded by either of its paths. */
    public boolean excludes(LandedFile file) {
        return excludes(file.path()) || (file.hasMoved() && excludes(file.location()));
    }

    public boolean picksLast() {
        return pick.equals(Optional.of(Pick.LAST));
    }
}
