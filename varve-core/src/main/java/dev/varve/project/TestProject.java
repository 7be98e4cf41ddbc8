package dev.varve.project;

import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A project as one test sees it. It has only the tables that lie between what is given and what is expected. Its sources read the test's own landing
 * folder, and the other given tables read nothing.
 */
public final class TestProject {
    private final Project project;
    private final TestCase test;
    private final Set<TableName> needed = new HashSet<>();

    /** @throws UserError if the test names a table that it cannot give or expect */
    public TestProject(Project project, TestCase test) {
        this.project = project;
        this.test = test;
        Set<TableName> given = test.given();
        Set<TableName> all = project.withInputs(project.definitions().keySet());
        for (TableName table :
                Stream.concat(given.stream(), test.expected().stream()).toList()) {
            if (!all.contains(table) && project.writerOf(table).isEmpty()) {
                throw test.place().error("there is no table " + table + "." + Words.suggestOrList(table, all));
            }
        }
        Deque<TableName> open = new ArrayDeque<>(test.expected());
        while (!open.isEmpty()) {
            TableName table = open.pop().owner();
            if (needed.add(table) && (!given.contains(table) || isSource(table))) {
                project.definition(table)
                        .ifPresent(definition ->
                                open.addAll(definition.references().keySet()));
            }
        }
        given.forEach(this::checkGiven);
    }

    private void checkGiven(TableName table) {
        FileLine place = test.given(table).findFirst().orElseThrow().place();
        if (!table.equals(table.owner()) || (project.definitions().get(table) instanceof Model view && view.isView())) {
            throw place.error("%s cannot be given, since it is made from other tables as they are read. Give those."
                    .formatted(table));
        }
        Grain grain = project.grainOf(table);
        test.given(table)
                .filter(rows -> rows.slice().grain() != grain)
                .findFirst()
                .ifPresent(rows -> {
                    throw rows.place()
                            .error(
                                    grain == Grain.WHOLE
                                            ? table + " has no slices, so give it one list of rows, without a date."
                                            : "%s has slices, so give its rows under a date, such as %s: []."
                                                    .formatted(
                                                            table,
                                                            grain.at(LocalDate.of(2020, 6, 25)
                                                                    .atStartOfDay())));
                });
    }

    public boolean isSource(TableName table) {
        return project.definitions().get(table) instanceof Source;
    }

    /** Returns the partition column of someone else's table that has slices. */
    public Optional<String> slicedBy(TableName table) {
        return project.definitions().get(table) instanceof ExternalTable external
                ? external.slicing().map(ExternalTable.Slicing::column)
                : Optional.empty();
    }

    /** The tables whose rows can reach what is expected. */
    public Set<TableName> needed() {
        return needed;
    }

    /** Returns whether a run loads or builds this table. The test itself writes the others. */
    public boolean isRun(TableName table) {
        return isSource(table)
                || (project.definitions().get(table) instanceof Model
                        && !test.given().contains(table));
    }

    /** The folder, from the test's root, for the files of a delivery. Of these, the one with the greatest number counts. */
    public static String folder(TableName source, Slice slice) {
        return "landing/%s/%s"
                .formatted(source, slice.isWhole() ? "" : slice.toString().replaceAll("\\D", "") + "/");
    }

    /** @param columns those that each table has outside the test, where they are known */
    public Project at(Path root, Function<TableName, Optional<Schema>> columns) {
        Map<TableName, TableDefinition> definitions = new LinkedHashMap<>();
        needed.stream()
                .filter(table -> project.definition(table).isEmpty())
                .sorted()
                .forEach(table -> definitions.put(table, written(table)));
        project.definitions().forEach((table, definition) -> {
            if (needed.contains(table)) {
                definitions.put(
                        table,
                        definition instanceof Source source
                                ? landing(source, columns.apply(table).orElse(Schema.EMPTY))
                                : isRun(table) ? definition : written(table));
            }
        });
        return new Project(
                root,
                "lake",
                "environments",
                project.zone(),
                project.calendar(),
                definitions,
                Map.of(),
                project.globals(),
                project.spark(),
                Optional.empty(),
                project.python(),
                project.serving(),
                project.targets(),
                Definitions.NONE,
                UnreadModels.NONE);
    }

    /** Returns a model without inputs that reads as the table does. Between two given slices, a reader falls back to the earlier. */
    private Model written(TableName table) {
        Grain grain = project.grainOf(table);
        boolean holdsState = (project.definitions().get(table) instanceof Model model
                        && model.kind() == DeclaredKind.SNAPSHOT)
                || (project.definitions().get(table) instanceof ExternalTable external && external.holdsStates());
        return new Model(
                table,
                grain == Grain.WHOLE ? DeclaredKind.TABLE : holdsState ? DeclaredKind.SNAPSHOT : DeclaredKind.INTERVAL,
                ModelQuery.recorded(table, new SqlText("")),
                new Model.Schedule(grain, Optional.empty(), true, Optional.empty()),
                TableRules.NONE,
                ModelReads.NONE,
                Model.Options.NONE);
    }

    private Source landing(Source source, Schema known) {
        String date = switch (source.tableGrain().unit()) {
            case HOUR -> "{date:yyyyMMddHH}/";
            case DAY -> "{date:yyyyMMdd}/";
            case WEEK -> "{date:yyyyww}/";
            case MONTH -> "{date:yyyyMM}/";
            case QUARTER -> "{date:yyyyQ}/";
            case YEAR -> "{date:yyyy}/";
            case WHOLE -> "";
        };
        IntakeSettings intake = source.intake();
        Map<String, DeclaredColumn> declared = new LinkedHashMap<>();
        known.filter(name -> !name.equals(SystemColumns.RESCUED.name()))
                .columns()
                .forEach(column -> declared.put(
                        column.name(),
                        DeclaredColumn.typed(
                                column.name(),
                                column.type().has(Scalar.UNKNOWN) ? Optional.empty() : Optional.of(column.type()))));
        for (DeclaredColumn column : intake.columns()) {
            declared.merge(
                    column.name(),
                    column,
                    (found, own) -> new DeclaredColumn(
                            own.name(), own.type().or(found::type), own.format(), own.was(), own.timezone()));
        }
        boolean lists = test.given(source.name()).anyMatch(rows -> rows.text().isEmpty());
        return source.with(
                new LandingSettings(
                        FilePattern.parse(folder(source.name(), Slice.WHOLE) + date + "*")
                                .in(ZoneOffset.UTC, project.calendar()),
                        List.of(),
                        Optional.empty(),
                        Optional.of(LandingSettings.Pick.LAST),
                        source.landing().sameName(),
                        Cadence.UNSTATED,
                        false),
                Optional.empty(),
                intake.ofTest(List.copyOf(declared.values()), lists),
                source.reads());
    }
}
