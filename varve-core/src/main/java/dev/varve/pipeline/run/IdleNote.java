package dev.varve.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.project.ExternalTable;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.project.ProjectFiles;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.BuildId;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Notes all that a run with nothing to do and nothing to say has looked at. Plans are pure, so while none of that changes, the same request comes out
 * the same, and the project need not even be parsed.
 *
 * @param started when the request was made
 */
record IdleNote(ProjectFiles files, Storage lake, Services services, RunSpec spec, Instant started) {
    private static final String KEY = "_varve/cache/idle";

    /**
     * Where the run looked.
     *
     * @param barred the folders in which no landing file is sought
     * @param versions of the tables, by their folders
     */
    private record Places(List<String> patterns, List<String> barred, Map<String, String> versions) {}

    /** Returns whether a run would again find nothing. Like a run, it waits for the lake's other writers. */
    @SuppressWarnings("try")
    boolean holds(Runnable onWait) {
        try {
            Optional<Unpacker> note = lake.read(KEY).flatMap(bytes -> Unpacker.of(bytes, BuildId.OWN));
            if (note.isEmpty()) {
                return false;
            }
            Unpacker in = note.get();
            ZoneId zone = ZoneId.of(in.text());
            try (Storage.Lease ignored = lake.lease(onWait)) {
                return in.text().equals(request(services.clock().instant(), zone))
                        && in.text().equals(files.digest())
                        && in.text().equals(fingerprint(new Places(in.texts(), in.texts(), in.entries())));
            }
        } catch (Failure | UserError e) {
            // The run itself meets it again, and reports it.
            return false;
        }
    }

    /** Writes the note after such a run, unless it has looked at something of which the note cannot keep track. */
    void write(Planner planner) {
        Workspace workspace = planner.workspace();
        Project project = workspace.project();
        Catalog catalog = workspace.catalog();
        List<Source> sources = project.sources();
        if (project.metastore().isPresent()
                || project.definitions().values().stream().anyMatch(ExternalTable.class::isInstance)
                || !sources.stream()
                        .allMatch(source -> source.feed().isEmpty()
                                && FileLister.coversAll(source, planner.state(source.name())))) {
            return;
        }
        List<TableName> tables = catalog.production().folders();
        Places places = new Places(
                sources.stream()
                        .flatMap(Source::patterns)
                        .map(FilePattern::toString)
                        .toList(),
                List.of(project.lake(), project.environments()),
                tables.stream()
                        .collect(toMap(
                                table -> table.schema() + "/" + table.table(),
                                table -> Long.toString(catalog.snapshot(table).version()))));
        String fingerprint = fingerprint(places);
        // The lock holds off neither a delivery nor another tool's commit. One that has come during the run is in the
        // fingerprint, and must not count as seen.
        if (isStillIdle(planner, sources) && tables.stream().allMatch(table -> isLatest(catalog, table))) {
            lake.put(
                    KEY,
                    new Packer(BuildId.OWN)
                            .text(project.zone().getId())
                            .text(request(started, project.zone()))
                            .text(files.digest())
                            .text(fingerprint)
                            .texts(places.patterns)
                            .texts(places.barred)
                            .entries(places.versions)
                            .bytes());
        }
    }

    private boolean isStillIdle(Planner planner, List<Source> sources) {
        Map<TableName, PlanScope> scopes = spec.scopes(planner.workspace());
        return sources.stream()
                .filter(source -> scopes.containsKey(source.name()))
                .map(source -> planner.plan(source, requireNonNull(scopes.get(source.name()))))
                .allMatch(plan -> plan.isIdle()
                        && plan.stored().amended().isEmpty()
                        && plan.blocked().isEmpty()
                        && plan.findings().isEmpty());
    }

    private static boolean isLatest(Catalog catalog, TableName table) {
        long read = catalog.snapshot(table).version();
        return catalog.folder(table).latestFrom(Math.max(0, read)) == read;
    }

    private String request(Instant now, ZoneId zone) {
        return LocalDate.ofInstant(now, zone) + " " + spec;
    }

    private String fingerprint(Places places) {
        FileLister lister = services.lister(files.root(), places.barred);
        Stream<String> landing =
                places.patterns.stream().map(FilePattern::parse).map(lister::wideFingerprint);
        // The failures that stand, and a move that is not finished.
        Stream<String> notes = lake.list("_varve", "").stream()
                .filter(entry -> entry.key().endsWith(".json"))
                .map(Storage.Entry::toString);
        Stream<String> tables = lake.folders("").stream()
                .filter(schema -> TableName.tryParse(schema).isPresent())
                .flatMap(schema -> lake.folders(schema).stream().map(table -> schema + "/" + table))
                .map(folder -> new TableFolder(lake, folder)
                        .fingerprintNear(Long.parseLong(places.versions.getOrDefault(folder, "0"))));
        return Digest.of(
                Stream.of(landing, notes, tables).flatMap(parts -> parts).toArray(String[]::new));
    }
}
