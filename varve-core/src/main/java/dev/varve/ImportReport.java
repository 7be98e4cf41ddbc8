package dev.varve;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.workspace.Services;
import dev.varve.spi.Importer;
import dev.varve.spi.OptionalParts;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * What an import has brought over.
 *
 * @param checks the data tests that have become keys and expectations
 * @param unconverted what it has left out, or what works differently, each with the next step
 * @param slices the tables that would gain from slices
 * @param written the files, and the sources in {@code varve.yaml}, that it has made or changed
 * @param kept those that differ from what it would write, and stay because someone has edited them
 * @param removed those that it wrote before, and that the other project no longer has
 */
public record ImportReport(
        int models,
        int sources,
        int checks,
        List<Unconverted> unconverted,
        List<Advice> slices,
        List<String> written,
        List<String> kept,
        List<String> removed) {
    public record Unconverted(String name, String reason) {}

    public record Advice(String name, String how) {}

    static ImportReport ofDbt(OpenProject open, Path manifest, Optional<String> dialect) {
        Importer importer = OptionalParts.find("dbt", Importer.class, any -> true);
        Services services = open.services();
        try (EngineSession session = services.embedded().open(ZoneId.of("UTC"))) {
            Importer.Result result = importer.run(new Importer.Request(
                    manifest.toAbsolutePath().normalize(),
                    open.root(),
                    dialect,
                    services,
                    session,
                    () -> services.python(open.root())));
            return new ImportReport(
                    result.models(),
                    result.sources(),
                    result.checks(),
                    result.unconverted().stream()
                            .map(note -> new Unconverted(note.name(), note.text()))
                            .toList(),
                    result.slices().stream()
                            .map(note -> new Advice(note.name(), note.text()))
                            .toList(),
                    result.written(),
                    result.kept(),
                    result.removed());
        }
    }
}
