package dev.varve.dbt;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.spi.Importer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Works out the whole project from the manifest, and only then writes it. */
public final class DbtImporter implements Importer {
    private static final int NAMED = 5;

    @Override
    public Result run(Request request) {
        Manifest manifest = Manifest.read(request.manifest());
        List<DataTest> tests =
                manifest.nodes("test").stream().map(DataTest::new).toList();
        requireCompiled(manifest, tests);
        refuseDbtsOwnFolder(manifest, request.root());
        Notes notes = new Notes();
        Tables tables = new Tables(manifest, notes);
        Queries queries = new Queries(
                tables, new Translations(request, manifest, () -> sqlOf(manifest, tests), notes), request.session());

        List<Table> given = tables.all();
        Snapshots snapshots = new Snapshots(tables, queries, notes);
        Set<String> read = manifest.all("nodes").stream()
                .flatMap(node -> node.dependencies().stream())
                .collect(toSet());
        given.stream()
                .filter(table -> table.node.is("snapshot") && read.contains(table.node.id()))
                .forEach(snapshots::addView);
        for (Table table : given) {
            if (!table.isSource() && !table.node.isPython()) {
                Queries.Query query = queries.of(table.node, table.node.code());
                table.sql = query.sql();
                table.inputs.addAll(query.reads());
            }
        }
        requireFullRefresh(manifest, given, notes);
        given.stream().filter(table -> table.node.is("snapshot")).forEach(snapshots::define);
        new Sources(manifest, tables, queries, request.root(), request.session(), notes).define();
        int checks = new Checks(tables, queries, request.parser(), notes).add(tests);
        Leftovers leftovers = new Leftovers(manifest, tables, request.parser(), notes);
        leftovers.ofTables();
        leftovers.ofProject();

        ProjectWriter writer = new ProjectWriter(request.root());
        List<Note> advice = new ArrayList<>();
        tables.all().stream().filter(table -> !table.node.isPython()).forEach(table -> {
            ModelFile file = new ModelFile(manifest, table);
            switch (writer.put(table, table.isSource() ? file.ofSource() : file.ofModel())) {
                case AS_IN_DBT ->
                    SliceAdvice.on(table).ifPresent(how -> advice.add(new Note(table.name.toString(), how)));
                // An earlier import has said all, and someone has taken it in hand.
                case EDITED_HERE -> notes.forget(table.node);
                case EDITED_IN_BOTH ->
                    notes.add(
                            table.node,
                            "It has changed in dbt, and has been edited here. Merge the two, or delete it here to get dbt's.");
            }
        });
        writer.finish();
        return new Result(
                (int) manifest.nodes("model", "snapshot").stream()
                        .filter(node -> !node.isPython())
                        .count(),
                (int) tables.all().stream().filter(Table::isSource).count(),
                checks,
                notes.list(),
                advice,
                writer.written,
                writer.kept,
                writer.removed);
    }

    private static Stream<String> sqlOf(Manifest manifest, List<DataTest> tests) {
        return Stream.concat(
                manifest.nodes("model", "snapshot", "test").stream()
                        .filter(node -> !node.isPython())
                        .flatMap(node -> Stream.concat(
                                Stream.of(
                                        node.code(),
                                        node.config("dbt_valid_to_current").asText("")),
                                Node.texts(node.config("unique_key")).stream())),
                tests.stream().flatMap(DataTest::fragments));
    }

    private static void requireCompiled(Manifest manifest, List<DataTest> tests) {
        List<String> lacking = Stream.concat(
                        manifest.nodes("model", "snapshot").stream().filter(node -> !node.isPython()),
                        tests.stream().filter(test -> !test.isBuiltIn()).map(DataTest::node))
                .filter(node -> node.code().isBlank())
                .map(Node::name)
                .toList();
        if (!lacking.isEmpty()) {
            throw new UserError("%s has no compiled query for %s%s, as after dbt parse, or with --select. %s"
                    .formatted(
                            manifest.file(),
                            Words.list(lacking.stream().limit(NAMED).toList()),
                            lacking.size() > NAMED ? " among others" : "",
                            Manifest.COMPILE));
        }
    }

    /** Otherwise, an incremental model's query gives only the newest rows. Most such queries read their own table. */
    private static void requireFullRefresh(Manifest manifest, List<Table> tables, Notes notes) {
        Optional<Boolean> full = manifest.isFullRefresh();
        for (Table table : tables) {
            Node node = table.node;
            if (!node.materialized().equals("incremental")) {
                continue;
            }
            boolean branches = node.text("raw_code").contains("is_incremental")
                    || node.macros().contains("macro.dbt.is_incremental");
            boolean refuses = !node.config("full_refresh").asBoolean(true);
            if (table.inputs.contains(table) || (branches && full.equals(Optional.of(false)))) {
                throw new UserError(
                        "The incremental model %s was compiled without --full-refresh, so its query gives only new rows. %s%s"
                                .formatted(
                                        node.name(),
                                        refuses ? "Remove its full_refresh: false for now. " : "",
                                        Manifest.COMPILE));
            }
            if (branches && (full.isEmpty() || refuses)) {
                notes.add(
                        node,
                        "Nothing shows that it was compiled with --full-refresh. Make sure that its query has no filter for new rows.");
            }
        }
    }

    private static void refuseDbtsOwnFolder(Manifest manifest, Path root) {
        if (Files.exists(root.resolve("dbt_project.yml"))
                && !Files.exists(root.resolve(ProjectWriter.LOCK))
                && manifest.nodes("model").stream()
                        .map(node -> node.text("original_file_path"))
                        .anyMatch(file -> file.startsWith("models/") && Files.exists(root.resolve(file)))) {
            throw new UserError(
                    "%s is dbt's own project, and Varve would take its templates for models. Name another folder, as with -p varve."
                            .formatted(root));
        }
    }
}
