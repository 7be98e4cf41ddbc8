package dev.varve.pipeline.commit;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Changes a table's columns in the same commit that changes its rows, so that the table is never half converted.
 *
 * @param formerNames for a column that has a new name, the ones that it was stored under
 */
public record SchemaChange(QueryContext context, TableSnapshot base, Map<String, List<String>> formerNames) {
    /** Returns whether the files that have the stored columns can stay as they are under the wanted ones. */
    public static boolean keepsFiles(Schema stored, Schema wanted) {
        return stored.columns().stream()
                .allMatch(column -> wanted.type(column.name())
                        .map(type -> type.reads(column.type()))
                        .orElse(true));
    }

    /**
     * Returns the wanted columns, plus any other that has a value in a file which stays. Such files match columns by spelling, so the stored
     * spelling is kept.
     */
    public Schema schema(Schema wanted, Collection<DataFile> staying, Collection<PartitionFiles> added) {
        Set<String> renamed =
                formerNames.values().stream().flatMap(List::stream).collect(toSet());
        Stream<Column> stored = base.metadata().fileSchema().columns().stream()
                .filter(column -> !wanted.has(column.name()) && context.hasValues(base, staying, column.name()));
        Stream<Column> carried = added.stream()
                .flatMap(part -> part.written().schema().columns().stream()
                        .filter(column ->
                                !wanted.has(column.name()) && part.written().mayHaveValues(column.name())));
        List<Column> leftovers = Stream.concat(stored, carried)
                .filter(column -> renamed.stream().noneMatch(column.name()::equalsIgnoreCase))
                .distinct()
                .toList();
        Schema spelled = staying.isEmpty()
                ? wanted
                : new Schema(wanted.columns().stream()
                        .map(column -> new Column(
                                base.schema()
                                        .column(column.name())
                                        .orElse(column)
                                        .name(),
                                column.type()))
                        .toList());
        return spelled.data().plus(leftovers).plus(spelled.columns());
    }

    /**
     * Adds the new files to the commit, and removes all files but those that stay. Whatever is not in the table's new types is rewritten.
     *
     * @throws Failure if a value would change
     */
    public Commit apply(
            Commit commit, TableMetadata next, Collection<DataFile> staying, Collection<PartitionFiles> added) {
        Schema target = next.fileSchema();
        Schema stored = base.metadata().fileSchema();
        boolean sameTypes = fits(stored, target);
        List<String> gained = target.filter(name -> !stored.has(name)).names();
        // A file may still hold a column that the table lost while it had no values, in a type that contradicts the new
        // one.
        Set<DataFile> untouched = staying.stream()
                .filter(file ->
                        sameTypes && gained.stream().allMatch(name -> file.presence(name) == DataFile.Presence.UNKNOWN))
                .collect(toSet());
        try {
            for (List<DataFile> files : context.batches(
                    staying.stream().filter(file -> !untouched.contains(file)).toList())) {
                commit.add(
                        context.writeInParts(converted(context.scan(base, files), target)),
                        new Partition(next.partitionColumns(), files.get(0).partition()));
            }
            for (PartitionFiles part : added) {
                commit.add(
                        fits(part.written().schema(), target)
                                ? part.written()
                                : context.writeInParts(converted(context.scan(part.written()), target)),
                        part.partition());
            }
        } catch (QueryFailure e) {
            throw new Failure(
                    "A column's type changes, which must happen for all slices at once, and the rows that stay cannot follow: %s. Nothing was changed. Build or load all slices in one run, after reopening any that are closed, or keep the type."
                            .formatted(e.getMessage()),
                    e);
        }
        return commit.define(next)
                .remove(base.files().stream()
                        .filter(file -> !untouched.contains(file))
                        .toList());
    }

    /** Records which columns differ from the stored ones, so that their users become stale although no slice's receipt may change. */
    void note(Commit commit, Schema next) {
        Schema stored = base.schema();
        if (!base.isManaged() || !stored.type(SystemColumns.SLICE).equals(next.type(SystemColumns.SLICE))) {
            commit.bookkeeping().newGeneration();
            return;
        }
        Set<String> changed = new HashSet<>(stored.columns().stream()
                .filter(column -> !next.columns().contains(column))
                .map(Column::name)
                .toList());
        formerNames.forEach((name, former) ->
                former.stream().filter(changed::contains).findAny().ifPresent(any -> changed.add(name)));
        // A query can take columns by position, which only those at the end leave alone.
        UnaryOperator<Schema> own = schema -> schema.filter(name -> !SystemColumns.isReserved(name));
        commit.bookkeeping()
                .noteColumns(
                        changed,
                        next.filter(name -> !stored.has(name)).names(),
                        Collections.indexOfSubList(
                                        own.apply(next).names(),
                                        own.apply(stored).names())
                                != 0);
    }

    private boolean fits(Schema written, Schema target) {
        return keepsFiles(written, target)
                && formerNames.values().stream()
                        .flatMap(List::stream)
                        .noneMatch(name -> written.has(name) && !target.has(name))
                && written.names().stream()
                        .allMatch(name -> target.column(name)
                                .map(column -> column.name().equals(name))
                                .orElse(true));
    }

    private Relation converted(Relation rows, Schema target) {
        return new Relation(
                target.columns().stream()
                        .map(column -> Stream.concat(
                                        Stream.of(column.name()),
                                        formerNames.getOrDefault(column.name(), List.of()).stream())
                                .map(name -> rows.valueFor(name, column))
                                .collect(joining(", ", "coalesce(", ") AS " + Sql.name(column.name()))))
                        .collect(joining(", ", "SELECT ", " FROM " + rows.from())),
                target);
    }
}
