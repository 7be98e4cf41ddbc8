package dev.varve.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.engine.Row;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.project.Intake;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.Failure;
import dev.varve.value.InputStamp;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.Window;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The keys of a merge that its input has changed, and the input's rows for them. No state is kept for this: the keys come
 * from the files in which two versions of the input differ.
 */
record ChangedKeys(Relation keys, Relation rows) {
    /** Nothing, if the two versions cannot be compared. */
    static Optional<ChangedKeys> between(
            InputStamp before, InputStamp now, Blueprint blueprint, InputViews views, Workbench bench) {
        try {
            PastReads.Read earlier = views.read(before);
            PastReads.Read later = views.read(now);
            TableSnapshot old = earlier.table();
            TableSnapshot table = later.table();
            boolean comparable = old.state().generation().equals(table.state().generation())
                    && before.pin().isEmpty()
                    && now.pin().isEmpty()
                    && blueprint
                            .heeded(old.schema(), old.state().addedColumns())
                            .equals(blueprint.heeded(
                                    table.schema(), table.state().addedColumns()));
            return comparable
                    ? Optional.of(new Finder(
                                    blueprint,
                                    bench,
                                    now.window(),
                                    new Side(old, earlier.slices()),
                                    new Side(table, later.slices()))
                            .find())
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

        /** The files that the other side lacks. Where a slice's content is the same, its files do not matter. */
        List<DataFile> beyond(Side other) {
            Set<Slice> shared = Set.copyOf(other.slices);
            Set<String> paths = other.files().stream().map(DataFile::path).collect(toSet());
            return table
                    .files(slices.stream()
                            .filter(slice ->
                                    !shared.contains(slice) || !content(slice).equals(other.content(slice)))
                            .toList())
                    .stream()
                    .filter(file -> !paths.contains(file.path()))
                    .toList();
        }

        private Optional<String> content(Slice slice) {
            return table.state().receipt(slice).map(Receipt::contentId);
        }
    }

    private record Finder(Blueprint blueprint, Workbench bench, Window window, Side before, Side now) {
        ChangedKeys find() {
            List<String> key = blueprint.model().rules().key();
            Input input = blueprint.input(now.table.name());
            Relation added = scan(now.beyond(before));
            List<DataFile> gone = before.beyond(now);
            Relation removed = scan(gone);
            if (input.nature() != Input.Nature.CHANGES || window.mode() == Window.Mode.STORED) {
                Relation keys = distinct(
                        gone.isEmpty() ? added : difference(added.only(blueprint::sees), removed.only(blueprint::sees)),
                        key);
                return new ChangedKeys(keys, scan(now.files()).matching(keys, key));
            }
            List<String> rowKey = input.rules().key();
            Relation touched = distinct(added.plus(removed), rowKey);
            if (rowKey.containsAll(key)) {
                boolean sameKey = key.containsAll(rowKey);
                Relation keys = sameKey ? touched : distinct(touched, key);
                return new ChangedKeys(
                        keys,
                        latest(
                                input,
                                (sameKey && gone.isEmpty() ? contenders(input, added) : scan(now.files()))
                                        .matching(keys, key)));
            }
            // A row may have moved from one of the merge's keys to another, and both change.
            Relation all = scan(now.files());
            Relation keys = distinct(
                    latest(input, scan(before.files()).matching(touched, rowKey))
                            .plus(latest(input, all.matching(touched, rowKey))),
                    key);
            return new ChangedKeys(
                    keys,
                    latest(input, all.matching(all.matching(keys, key), rowKey)).matching(keys, key));
        }

        /** The new rows, and only those older ones that could still be their key's last. */
        private Relation contenders(Input input, Relation added) {
            List<Slice> fresh = now.slices.stream()
                    .filter(slice -> !before.content(slice).equals(now.content(slice)))
                    .toList();
            boolean plain = !input.is(Intake.Format.DEBEZIUM) && !input.is(Intake.Format.DMS);
            boolean follows = before.slices.isEmpty()
                    || fresh.stream()
                            .allMatch(slice -> slice.compareTo(before.slices.get(before.slices.size() - 1)) > 0);
            if (plain && input.rules().orderBy().isEmpty() && follows) {
                return added;
            }
            Optional<Column> order = input.rules().orderBy().stream()
                    .findFirst()
                    .flatMap(added.schema()::column)
                    .filter(column -> plain && !column.type().isNested());
            return order.flatMap(column -> {
                        Row least = bench.session()
                                .query("SELECT CAST(min(%s) AS VARCHAR), count(*) - count(%1$s) FROM %s"
                                        .formatted(Sql.name(column.name()), added.from()))
                                .get(0);
                        return Optional.of(scan(now.files())
                                        .where(Sql.name(column.name()) + " >= "
                                                + Sql.literal(least.text(0), column.type())))
                                .filter(rows -> !least.isNull(0) && least.number(1) == 0);
                    })
                    .orElseGet(() -> scan(now.files()));
        }

        private Relation scan(List<DataFile> files) {
            return bench.scan(now.table, files);
        }

        private Relation latest(Input input, Relation stored) {
            return InputRows.in(window, input, stored);
        }

        private static Relation difference(Relation one, Relation other) {
            return one.except(other).plus(other.except(one));
        }

        /** Written out, since they are joined several times. */
        private Relation distinct(Relation rows, List<String> columns) {
            Relation keys = rows.only(name -> columns.stream().anyMatch(name::equalsIgnoreCase));
            return bench.scan(bench.write(new Relation("SELECT DISTINCT * FROM " + keys.from(), keys.schema())));
        }
    }
}
