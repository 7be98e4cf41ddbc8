package dev.varve.maintain;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.engine.Session;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.Lake;
import dev.varve.table.LogEntry;
import dev.varve.table.Partition;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.Failure;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.TableName;
import dev.varve.value.WrittenRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes and reads a table's change feed. A commit that only adds or only removes files needs no change files: readers derive them. */
public final class ChangeFeed {
    private static final Column VERSION = new Column("_commit_version", Scalar.LONG);
    private static final Column TIMESTAMP = new Column("_commit_timestamp", Scalar.TIMESTAMP);

    private ChangeFeed() {}

    /** Adds to a commit that replaces files the rows that really change, if its table has a feed. */
    public static void recordDifference(Workbench bench, Commit commit, List<String> key) {
        Schema schema = commit.definition().schema();
        boolean comparable = Reshape.keepsFiles(commit.base().schema(), schema)
                && commit.base()
                        .definition()
                        .partitionColumns()
                        .equals(commit.definition().partitionColumns());
        if (commit.definition().hasChangeFeed()
                && comparable
                && !commit.removed().isEmpty()
                && !commit.newRows().files().isEmpty()
                // A damaged table must be repairable, though its old rows cannot be read.
                && commit.removed().stream()
                        .allMatch(bench.lake().folder(commit.base().name())::isWhole)) {
            record(
                    bench,
                    commit,
                    RowDiff.between(
                            bench.scan(commit.base(), commit.removed()).as(schema),
                            bench.session().scan(commit.newRows()),
                            key.stream().allMatch(schema::has) ? key : List.of()));
        }
    }

    /** @param changes the table's columns, and the type of change */
    static void record(Workbench bench, Commit commit, Relation changes) {
        List<String> partitionColumns = commit.definition().partitionColumns();
        WrittenRows rows = bench.write(changes);
        if (rows.rows() == 0) {
            commit.addChanges(
                    bench.write(changes.only(name -> !partitionColumns.contains(name))
                            .where("false")),
                    new Partition(
                            partitionColumns, commit.removed().iterator().next().partition()));
        } else {
            bench.arrange(rows, partitionColumns, List.of())
                    .forEach(portion -> commit.addChanges(portion.written(), portion.partition()));
        }
    }

    /** The changes of these versions, both included, in columns that hold them all. */
    public static Relation read(Lake lake, Session session, TableName name, long from, long to) {
        List<Relation> commits = new ArrayList<>();
        TableSnapshot table = lake.snapshot(name, Math.min(from, to));
        for (long version = from; version <= to; version++) {
            long number = version;
            LogEntry entry = lake.folder(name).entry(version).orElseThrow(() -> Lake.gone(name, number));
            TableSnapshot before = entry.definition().isPresent()
                            && entry.files(LogEntry.Kind.REMOVE).findAny().isPresent()
                    ? lake.snapshot(name, version - 1)
                    : table;
            table = entry.definition().isPresent() ? lake.snapshot(name, version) : table;
            if (!table.definition().hasChangeFeed()) {
                throw new Failure(
                        "%s had no change feed at version %s. It begins where %s is set; see varve history %s."
                                .formatted(
                                        name,
                                        version,
                                        table.isManaged()
                                                ? "change_feed: true"
                                                : "the property " + TableDefinition.CHANGE_FEED,
                                        name));
            }
            for (Relation rows : changes(lake, session, entry, before, table)) {
                commits.add(
                        rows.with(VERSION, String.valueOf(version)).with(TIMESTAMP, Sql.literal(entry.timestamp())));
            }
        }
        List<Column> own = List.of(RowDiff.CHANGE_TYPE, VERSION, TIMESTAMP);
        Schema output = commits.stream()
                .map(Relation::schema)
                .distinct()
                .reduce(table.schema(), Schema::sharedWith)
                .filter(column -> !new Schema(own).has(column))
                .plus(own);
        List<String> selects = Stream.concat(
                        Stream.of(Sql.nothing(output)),
                        commits.stream().map(rows -> rows.as(output).select()))
                .toList();
        return new Relation(
                "SELECT * FROM (%s) ORDER BY _commit_version, _change_type IN ('%s', '%s')"
                        .formatted(Sql.union(selects), RowDiff.INSERT, RowDiff.AFTER),
                output);
    }

    private static List<Relation> changes(
            Lake lake, Session session, LogEntry entry, TableSnapshot before, TableSnapshot after) {
        boolean explicit = entry.files(LogEntry.Kind.CDC).findAny().isPresent();
        List<LogEntry.FileAction> actions = entry.actions().stream()
                .filter(action -> explicit ? action.kind() == LogEntry.Kind.CDC : action.changesRows())
                .toList();
        if (actions.stream().anyMatch(LogEntry.FileAction::hasDeletionVector)) {
            throw new Failure(
                    "Cannot read the changes of %s at version %s: they are given by the Delta feature deletionVectors."
                            .formatted(after.name(), entry.version()));
        }
        if (!actions.stream().map(LogEntry.FileAction::file).allMatch(lake.folder(after.name())::has)) {
            throw Lake.gone(after.name(), entry.version());
        }
        Map<LogEntry.Kind, List<DataFile>> files = actions.stream()
                .collect(groupingBy(
                        LogEntry.FileAction::kind, Collectors.mapping(LogEntry.FileAction::file, Collectors.toList())));
        return files.entrySet().stream()
                .map(group -> switch (group.getKey()) {
                    case CDC -> session.scan(lake.scan(after, group.getValue()).plus(RowDiff.CHANGE_TYPE));
                    case ADD -> RowDiff.all(session.scan(lake.scan(after, group.getValue())), RowDiff.INSERT);
                    case REMOVE -> RowDiff.all(session.scan(lake.scan(before, group.getValue())), RowDiff.DELETE);
                })
                .toList();
    }
}
