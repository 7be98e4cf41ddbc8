package dev.varve.pipeline.commit;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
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
    public static void recordDifference(QueryContext context, Commit commit, List<String> key) {
        Schema schema = commit.metadata().schema();
        boolean comparable = SchemaChange.keepsFiles(commit.base().schema(), schema)
                && commit.base()
                        .metadata()
                        .partitionColumns()
                        .equals(commit.metadata().partitionColumns());
        if (commit.metadata().hasChangeFeed()
                && context.catalog().isProduction()
                && comparable
                && !commit.removed().isEmpty()
                && !commit.newRows().files().isEmpty()
                // A damaged table must be repairable, though its old rows cannot be read.
                && commit.removed().stream()
                        .allMatch(context.catalog().folder(commit.base().name())::isWhole)) {
            record(
                    context,
                    commit,
                    RowDiff.between(
                            context.scan(commit.base(), commit.removed()).as(schema),
                            context.session().scan(commit.newRows()),
                            key.stream().allMatch(schema::has) ? key : List.of()));
        }
    }

    /** @param changes the table's columns, and the type of change */
    public static void record(QueryContext context, Commit commit, Relation changes) {
        List<String> partitionColumns = commit.metadata().partitionColumns();
        ParquetOutput rows = context.write(changes);
        if (rows.rows() == 0) {
            commit.addChanges(
                    context.write(changes.only(name -> !partitionColumns.contains(name))
                            .where("false")),
                    new Partition(
                            partitionColumns, commit.removed().iterator().next().partition()));
        } else {
            context.arrange(rows, partitionColumns, List.of())
                    .forEach(part -> commit.addChanges(part.written(), part.partition()));
        }
    }

    /** The changes of these versions, both included, in columns that hold them all. */
    public static Relation read(Catalog catalog, EngineSession session, TableName name, long from, long to) {
        if (!catalog.isInProduction(name, catalog.snapshot(name).version())) {
            throw new UserError(
                    "An environment keeps no changes of its own tables. See how %s differs with varve diff --env."
                            .formatted(name));
        }
        List<Relation> commits = new ArrayList<>();
        TableSnapshot table = catalog.snapshot(name, Math.min(from, to)).asLogged();
        for (long version = from; version <= to; version++) {
            long number = version;
            LogEntry entry = catalog.folder(name).entry(version).orElseThrow(() -> catalog.gone(name, number));
            TableSnapshot before = entry.metadata().isPresent()
                            && entry.files(LogEntry.ActionType.REMOVE).findAny().isPresent()
                    ? catalog.snapshot(name, version - 1).asLogged()
                    : table;
            table = entry.metadata().isPresent()
                    ? catalog.snapshot(name, version).asLogged()
                    : table;
            if (!table.metadata().hasChangeFeed()) {
                throw new Failure(
                        "%s had no change feed at version %s. It begins where %s is set; see varve history %s."
                                .formatted(
                                        name,
                                        version,
                                        table.isManaged()
                                                ? "change_feed: true"
                                                : "the property " + TableMetadata.CHANGE_FEED,
                                        name));
            }
            for (Relation rows : changes(catalog, session, entry, before, table)) {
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
                        Stream.of(Sql.noRows(output)),
                        commits.stream().map(rows -> rows.as(output).select()))
                .toList();
        return new Relation(
                "SELECT * FROM (%s) ORDER BY _commit_version, _change_type IN ('%s', '%s')"
                        .formatted(Sql.union(selects), RowDiff.INSERT, RowDiff.AFTER),
                output);
    }

    private static List<Relation> changes(
            Catalog catalog, EngineSession session, LogEntry entry, TableSnapshot before, TableSnapshot after) {
        boolean explicit = entry.files(LogEntry.ActionType.CDC).findAny().isPresent();
        List<LogEntry.FileAction> actions = entry.actions().stream()
                .filter(action -> explicit ? action.type() == LogEntry.ActionType.CDC : action.changesRows())
                .toList();
        if (actions.stream().anyMatch(LogEntry.FileAction::hasDeletionVector)) {
            throw new Failure(
                    "Cannot read the changes of %s at version %s: they are given by the Delta feature deletionVectors."
                            .formatted(after.name(), entry.version()));
        }
        if (!actions.stream().map(LogEntry.FileAction::file).allMatch(catalog.folder(after.name())::has)) {
            throw catalog.gone(after.name(), entry.version());
        }
        Map<LogEntry.ActionType, List<DataFile>> files = actions.stream()
                .collect(groupingBy(
                        LogEntry.FileAction::type, Collectors.mapping(LogEntry.FileAction::file, Collectors.toList())));
        return files.entrySet().stream()
                .map(group -> switch (group.getKey()) {
                    case CDC ->
                        session.scan(catalog.scan(after, group.getValue()).plus(RowDiff.CHANGE_TYPE));
                    case ADD -> RowDiff.all(session.scan(catalog.scan(after, group.getValue())), RowDiff.INSERT);
                    case REMOVE -> RowDiff.all(session.scan(catalog.scan(before, group.getValue())), RowDiff.DELETE);
                })
                .toList();
    }
}
