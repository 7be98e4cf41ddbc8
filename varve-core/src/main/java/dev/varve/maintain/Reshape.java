package dev.varve.maintain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.engine.QueryFailure;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.Partition;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.Failure;
import dev.varve.value.Relation;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes a table to other columns in the same commit that changes its rows, so that it is never half converted.
 *
 * @param formerNames for a column that has a new name, the ones that it was stored under
 */
public record Reshape(Workbench bench, TableSnapshot base, Map<String, List<String>> formerNames) {
    /** Whether the files that have the stored columns can stay as they are under the wanted ones. */
    public static boolean keepsFiles(Schema stored, Schema wanted) {
        return stored.columns().stream()
                .allMatch(column -> wanted.type(column.name())
                        .map(type -> type.reads(column.type()))
                        .orElse(true));
    }

    /** The wanted columns, and any other in which a file that stays has a value. Files match by spelling, so they keep theirs. */
    public Schema schema(Schema wanted, Collection<DataFile> staying, Collection<Portion> added) {
        Set<String> renamed =
                formerNames.values().stream().flatMap(List::stream).collect(toSet());
        Stream<Column> stored = base.definition().fileSchema().columns().stream()
                .filter(column -> !wanted.has(column.name()) && bench.hasValues(base, staying, column.name()));
        Stream<Column> carried = added.stream()
                .flatMap(portion -> portion.written().schema().columns().stream()
                        .filter(column ->
                                !wanted.has(column.name()) && portion.written().mayHaveValues(column.name())));
        List<Column> leftovers = Stream.concat(stored, carried)
                .filter(column -> !renamed.contains(column.name()))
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
     * Adds the portions to the commit, and removes all files but those that stay. Whatever is not in the table's new types is rewritten.
     *
     * @throws Failure if a value would change
     */
    public Commit apply(Commit commit, TableDefinition next, Collection<DataFile> staying, Collection<Portion> added) {
        Schema target = next.fileSchema();
        Schema stored = base.definition().fileSchema();
        boolean sameTypes = fits(stored, target);
        List<String> gained = target.filter(name -> !stored.has(name)).names();
        // A file may still hold a column that the table lost while it had no values, in a type that contradicts the new
        // one.
        Set<DataFile> untouched = staying.stream()
                .filter(file ->
                        sameTypes && gained.stream().allMatch(name -> file.presence(name) == DataFile.Presence.UNTOLD))
                .collect(toSet());
        try {
            for (DataFile file : staying) {
                if (!untouched.contains(file)) {
                    commit.add(
                            bench.write(converted(bench.scan(base, List.of(file)), target)),
                            new Partition(next.partitionColumns(), file.partition()));
                }
            }
            for (Portion portion : added) {
                commit.add(
                        fits(portion.written().schema(), target)
                                ? portion.written()
                                : bench.write(converted(bench.scan(portion.written()), target)),
                        portion.partition());
            }
        } catch (QueryFailure e) {
            throw new Failure(
                    "A column's type changes, which must happen for all slices at once, and the rows that stay cannot follow: %s. Nothing was changed. Build or load all slices in one run, or keep the type."
                            .formatted(e.getMessage()),
                    e);
        }
        return commit.define(next)
                .remove(base.files().stream()
                        .filter(file -> !untouched.contains(file))
                        .toList());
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
