package dev.varve.pipeline.build;

import dev.varve.lake.engine.Row;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.pipeline.commit.ValueComparison;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The keys of a merge that its input has changed, and the input's rows for them. No state is kept for this: the keys come
 * from the files in which two versions of the input differ.
 */
record ChangedKeys(Relation keys, Relation rows) {
    /** Finds the keys that differ between two versions of an input, or returns empty if the versions cannot be compared, or if any key may differ. */
    static Optional<ChangedKeys> between(
            InputStamp before, InputStamp now, ResolvedModel resolved, InputViews views, QueryContext context) {
        try {
            PastReads.Read earlier = views.read(before);
            PastReads.Read later = views.read(now);
            TableSnapshot old = earlier.table();
            TableSnapshot table = later.table();
            boolean comparable = old.state().generation().equals(table.state().generation())
                    && before.appliedKey().equals(now.appliedKey())
                    && before.pin().isEmpty()
                    && now.pin().isEmpty()
                    && resolved.sensitiveColumns(
                                    old.name(), old.schema(), old.state().addedColumns())
                            .equals(resolved.sensitiveColumns(
                                    table.name(), table.schema(), table.state().addedColumns()));
            return comparable
                    ? new Finder(
                                    resolved,
                                    context,
                                    now.window(),
                                    new Side(old, earlier.slices()),
                                    new Side(table, later.slices()))
                            .find()
                    : Optional.empty();
        } catch (Failure e) {
            // The older version has been vacuumed away.
            return Optional.empty();
        }
    }

    /** What the merge reads of one version. */
    private record Side(TableSnapshot table, List<Slice> slices) {
        List<DataFile> files() {
            return table.files(slices);
        }

        /** Returns the files that the other side lacks, or has with other rows deleted. The files of a slice whose content id is the same on both sides are left out. */
        List<DataFile> beyond(Side other) {
            Set<Slice> shared = Set.copyOf(other.slices);
            Set<DataFile> theirs = Set.copyOf(other.files());
            return table
                    .files(slices.stream()
                            .filter(slice ->
                                    !shared.contains(slice) || !content(slice).equals(other.content(slice)))
                            .toList())
                    .stream()
                    .filter(file -> !theirs.contains(file))
                    .toList();
        }

        private Optional<String> content(Slice slice) {
            return table.state().stored(slice).map(Receipt::contentId);
        }
    }

    private record Finder(ResolvedModel resolved, QueryContext context, Window window, Side before, Side now) {
        Optional<ChangedKeys> find() {
            List<String> key = resolved.model().rules().key();
            Input input = resolved.input(now.table.name());
            Relation added = scan(now.beyond(before));
            List<DataFile> gone = before.beyond(now);
            Relation removed = scan(gone);
            if (input.eventKey().filter(columns -> !columns.isEmpty()).isPresent()) {
                return Optional.of(inEvents(input, added, removed));
            }
            if (input.semantics() != Input.Semantics.CHANGES || window.mode() == Window.Mode.STORED) {
                Relation keys = distinct(gone.isEmpty() ? added : differing(added, removed, key, input.used()), key);
                return Optional.of(new ChangedKeys(keys, scan(now.files()).matching(keys, key)));
            }
            boolean startsAfresh = input.changeLog()
                    .freshStarts(added.plus(removed))
                    .filter(starts -> !context.session()
                            .query(starts.select() + " LIMIT 1")
                            .isEmpty())
                    .isPresent();
            return startsAfresh ? Optional.empty() : Optional.of(inChangeLog(input, added, gone));
        }

        /** An event that is sent again may have another of the merge's keys than the one that it replaces, and then both change. */
        private ChangedKeys inEvents(Input input, Relation added, Relation removed) {
            List<String> key = resolved.model().rules().key();
            List<String> identity = InputRows.eventIdentity(input);
            Relation all = scan(now.files());
            Relation touched = distinct(added.plus(removed), identity);
            Relation keys = distinct(all.matching(touched, identity).plus(removed), key);
            return new ChangedKeys(
                    keys,
                    InputRows.lastSent(input, all.matching(all.matching(keys, key), identity))
                            .matching(keys, key));
        }

        private ChangedKeys inChangeLog(Input input, Relation added, List<DataFile> gone) {
            List<String> key = resolved.model().rules().key();

            List<String> rowKey = input.rules().key();
            Set<String> position = Set.of(SystemColumns.SLICE, SystemColumns.FILE.name(), SystemColumns.ROW.name());
            Relation touched = distinct(
                    gone.isEmpty()
                            ? added
                            : differing(added, scan(gone), rowKey, input.used().or(position::contains)),
                    rowKey);
            if (rowKey.containsAll(key)) {
                boolean sameKey = key.containsAll(rowKey);
                Relation keys = sameKey ? touched : distinct(touched, key);
                return new ChangedKeys(
                        keys,
                        input.changeLog()
                                .lastOfEachKey(
                                        (sameKey && gone.isEmpty() ? contenders(input, added) : current(input, now))
                                                .matching(keys, key)));
            }
            // A row may have moved from one of the merge's keys to another, and both change.
            Relation all = current(input, now);
            Relation keys = distinct(
                    input.changeLog()
                            .lastOfEachKey(current(input, before).matching(touched, rowKey))
                            .plus(input.changeLog().lastOfEachKey(all.matching(touched, rowKey))),
                    key);
            return new ChangedKeys(
                    keys,
                    input.changeLog()
                            .lastOfEachKey(all.matching(all.matching(keys, key), rowKey))
                            .matching(keys, key));
        }

        /** Returns the new rows, and those older rows that could still be the last of their key. */
        private Relation contenders(Input input, Relation added) {
            List<Slice> fresh = now.slices.stream()
                    .filter(slice -> !before.content(slice).equals(now.content(slice)))
                    .toList();
            boolean plain =
                    input.changeLog().format().isPlain() && !added.schema().has(SystemColumns.GIVEN_NULLS.name());
            boolean follows = before.slices.isEmpty()
                    || fresh.stream()
                            .allMatch(slice -> slice.compareTo(before.slices.get(before.slices.size() - 1)) > 0);
            if (plain && input.rules().orderBy().isEmpty() && follows) {
                return added;
            }
            Optional<Column> order = input.rules().orderBy().stream()
                    .findFirst()
                    .flatMap(added.schema()::column)
                    .filter(column -> plain && !column.type().isNested() && column.type() != Scalar.STRING);
            if (order.isEmpty()) {
                return current(input, now);
            }
            String name = Sql.name(order.get().name());
            Row least = context.session()
                    .query("SELECT CAST(min(%s) AS VARCHAR), count(*) - count(%1$s) FROM %s"
                            .formatted(name, added.from()))
                    .get(0);
            return least.isNull(0) || least.number(1) > 0
                    ? scan(now.files())
                    : scan(now.files())
                            .where("%s >= %s OR %1$s IS NULL"
                                    .formatted(
                                            name,
                                            Sql.literal(
                                                    least.text(0), order.get().type())));
        }

        private Relation scan(List<DataFile> files) {
            return context.scan(now.table, files);
        }

        private Relation current(Input input, Side side) {
            return input.changeLog().sinceFreshStart(scan(side.files()));
        }

        private Relation differing(Relation added, Relation removed, List<String> key, Predicate<String> columns) {
            return new ValueComparison(context.session(), removed, added)
                    .differingKeys(key, added.schema().filter(columns).names());
        }

        /** Writes the distinct keys to a file, because they are joined several times. */
        private Relation distinct(Relation rows, List<String> columns) {
            Relation keys = rows.only(name -> columns.stream().anyMatch(name::equalsIgnoreCase));
            return context.scan(context.write(new Relation("SELECT DISTINCT * FROM " + keys.from(), keys.schema())));
        }
    }
}
