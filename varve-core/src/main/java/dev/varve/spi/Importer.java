package dev.varve.spi;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.python.Python;
import dev.varve.shared.sql.SqlParser;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Writes a project from that of another tool. An optional part of Varve supplies it through {@link java.util.ServiceLoader}. */
public interface Importer {
    /**
     * @param root the project's folder, which need not exist
     * @param dialect the one from which queries are to be translated
     * @param python that of the project
     */
    record Request(
            Path manifest,
            Path root,
            Optional<String> dialect,
            SqlParser parser,
            EngineSession session,
            Supplier<Python> python) {}

    /** Something that a person has to look at. */
    record Note(String name, String text) {}

    /**
     * @param slices the tables that would gain from slices, and how
     * @param kept what has been edited since it was written, and so stays as it is
     */
    record Result(
            int models,
            int sources,
            int checks,
            List<Note> unconverted,
            List<Note> slices,
            List<String> written,
            List<String> kept,
            List<String> removed) {}

    Result run(Request request);
}
