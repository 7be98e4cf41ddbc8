package dev.varve.ingest;

import static java.util.stream.Collectors.toSet;

import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.typing.Typing;
import dev.varve.project.Source;
import dev.varve.value.Failure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A delivery's columns, as decided from the start of each file or from all of it.
 *
 * @param unfinished the files of which only the start was seen
 * @param large those with more than {@link #START} records
 * @param odd those in which a row was misshapen
 */
record Survey(
        Typing typing, Set<String> unfinished, Set<String> large, Set<String> odd, List<Ingested.Notice> notices) {
    /** The records by which a file is judged at first. One with no more than these is not worth a query of its own. */
    static final long START = 1_000;

    /** Observes up to {@code limit} records of each file. Nothing is decided yet. */
    static Survey of(Source source, Typing typing, List<OpenFile> files, long limit) {
        Survey survey = new Survey(typing, new HashSet<>(), new HashSet<>(), new HashSet<>(), new ArrayList<>());
        for (OpenFile file : files) {
            file.content().header().ifPresent(new Drift(source, typing, file.path())::checkHeader);
            AtomicLong seen = new AtomicLong();
            boolean finished = file.visit(row -> {
                if (seen.incrementAndGet() > START) {
                    survey.large.add(file.path());
                }
                if (row.problem() != null || row.cells().size() != row.names().size()) {
                    survey.odd.add(file.path());
                }
                if (seen.get() <= limit
                        && RowLayout.misshapen(row, source.intake()).isEmpty()) {
                    observe(typing, row, file);
                }
                return seen.get() <= limit;
            });
            if (!finished) {
                survey.unfinished.add(file.path());
            }
        }
        return survey;
    }

    private static void observe(Typing typing, FileRow row, OpenFile file) {
        try {
            typing.observe(row);
        } catch (Failure e) {
            throw new Failure(file.path() + ": " + e.getMessage(), e);
        }
    }

    /** The files that the engine may read itself. */
    Set<String> regular() {
        return large.stream().filter(file -> !odd.contains(file)).collect(toSet());
    }

    boolean isComplete() {
        return unfinished.isEmpty();
    }
}
