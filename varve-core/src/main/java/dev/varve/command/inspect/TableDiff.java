package dev.varve.command.inspect;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import dev.varve.shared.time.Window;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Compares two slices of a table, or two of its versions. */
public record TableDiff(Workspace workspace, EngineSession session, TableName name) {
    /** The rows that differ, each with its type of change. A side is a slice, or else a version such as {@code v3}, a tag or {@code latest}. */
    public Relation between(String one, String other, Optional<Slice> only) {
        boolean ofVersions = !isSlice(one) || !isSlice(other);
        if (only.isPresent() && !ofVersions) {
            throw new UserError(
                    "--slice chooses a slice of two versions. Give versions or tags, as in: varve diff TABLE v3 latest --slice "
                            + only.get());
        }
        if (ofVersions
                && Stream.of(one, other)
                        .anyMatch(side ->
                                isSlice(side) && workspace.tags().find(side).isEmpty())) {
            throw new UserError(
                    "Give two slices, such as 2020-06-24 2020-06-25, or two versions, such as v3 v5. A tag or latest is a version too.");
        }
        Relation before = ofVersions ? version(one, other, only) : slice(one);
        Relation after = ofVersions ? version(other, one, only) : slice(other);
        if (only.isPresent()
                && Stream.of(one, other)
                        .allMatch(side -> within(at(side).table, only.get()).isEmpty())) {
            throw new UserError("%s has no slice %s in either version.".formatted(name, only.get()));
        }
        Schema common = after.schema().sharedWith(before.schema());
        if (common.has(RowDiff.CHANGE_TYPE.name())) {
            throw new Failure(name + " has a column _change_type of its own. Compare the two with varve sql --at.");
        }
        List<String> key = workspace
                .project()
                .definition(name)
                .map(definition ->
                        ofVersions || Input.of(workspace.project(), name).semantics() != Input.Semantics.CHANGES
                                ? RowDiff.keyOf(definition)
                                : definition.rules().key())
                .orElse(List.of())
                .stream()
                .filter(common::has)
                .toList();
        return inOrder(RowDiff.between(before.as(common), after.as(common), key), key);
    }

    /** Puts the type of change first, and a key's two rows together. */
    static Relation inOrder(Relation changes, List<String> key) {
        return new Relation(
                "SELECT _change_type, * EXCLUDE (_change_type) FROM %s ORDER BY %s _change_type DESC"
                        .formatted(changes.from(), key.isEmpty() ? "" : Sql.names(key) + ","),
                Schema.of(RowDiff.CHANGE_TYPE).plus(changes.schema().columns()));
    }

    /** A tag may have the name of a quarter or a year, and then comes first. */
    private boolean isSlice(String side) {
        return side.matches("\\d[\\d-]*(T\\d*)?")
                ? side.contains("-") || workspace.tags().find(side).isEmpty()
                : side.matches("(?i)\\d{4}-?[WQ]\\d+")
                        && workspace.tags().find(side).isEmpty();
    }

    private record Version(Catalog catalog, TableSnapshot table) {}

    private List<Slice> within(TableSnapshot table, Slice span) {
        return table.state().slices().stream()
                .filter(slice -> slice.overlaps(span, workspace.zone()))
                .toList();
    }

    /** Leaves out the files that the other version has too, since their rows are no difference. */
    private Relation version(String text, String other, Optional<Slice> only) {
        Version version = at(text);
        TableSnapshot table = version.table;
        Optional<List<Slice>> slices = only.map(span -> within(table, span));
        boolean isHistory = table.layout() == SliceLayout.HISTORY;
        TableSnapshot rival = at(other).table;
        Set<DataFile> shared = rival.schema().equals(table.schema()) ? Set.copyOf(rival.files()) : Set.of();
        Relation rows = session.scan(version.catalog.scan(
                table,
                slices.filter(any -> !isHistory).map(table::files).orElse(table.files()).stream()
                        .filter(file -> file.deletions().isPresent() || !shared.contains(file))
                        .toList()));
        return (isHistory && only.isPresent() ? Scd2Sql.at(only.get(), rows) : rows)
                .renaming(workspace.project().formerColumns(name))
                .only(column -> !SystemColumns.includes(column) || column.equals(SystemColumns.SLICE));
    }

    private Version at(String text) {
        List<String> moment = text.matches("v\\d{1,18}")
                ? List.of(name + "=" + text)
                : text.equals("latest") && workspace.tags().find(text).isEmpty() ? List.of() : List.of(text);
        Workspace lake = workspace.at(moment);
        return new Version(
                lake.catalog(),
                lake.timeTravel(moment).of(lake.tables().stored(name).name()));
    }

    private Relation slice(String text) {
        TableSnapshot latest = workspace.tables().stored(name);
        Slice slice = latest.state()
                .require(Optional.of(workspace.project().calendar().parse(text)))
                .slice();
        Input input = Input.of(workspace.project(), name);
        Window window = Window.asOf(slice.end(workspace.zone()));
        // A change log's slice holds only changes, so what is compared is the state that it leads to.
        Relation rows = input.semantics() == Input.Semantics.CHANGES
                ? InputRows.in(
                        window,
                        input,
                        session.scan(workspace
                                .catalog()
                                .scan(
                                        latest,
                                        latest.files(new InputTimeline(input, latest.state(), workspace.zone())
                                                .slices(window)))))
                : latest.schema().has(SystemColumns.SLICE)
                        ? session.scan(workspace.catalog().scan(latest, latest.files(slice)))
                        : Scd2Sql.at(slice, session.scan(workspace.catalog().scan(latest, latest.files())));
        return rows.only(column -> !SystemColumns.includes(column));
    }
}
