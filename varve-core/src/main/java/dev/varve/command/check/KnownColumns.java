package dev.varve.command.check;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The columns of the tables that no model builds. They come from the lake, else from the lock file, else from a source's declaration and its landing
 * files.
 */
final class KnownColumns {
    /**
     * @param schema without the system columns, and with {@link Scalar#UNKNOWN} for a column that has no type yet
     * @param onlyDeclared whether no data has been seen, so that the table may well have more columns
     * @param loaded whether they are those of the stored rows, in which a column without a type is text
     */
    record Known(Schema schema, boolean onlyDeclared, boolean loaded) {}

    private final Workspace workspace;
    private final Map<TableName, Schema> locked;
    private final Consumer<String> warnings;
    private final Map<TableName, Optional<Known>> known = new TreeMap<>();

    KnownColumns(Workspace workspace, Map<TableName, Schema> locked, Consumer<String> warnings) {
        this.workspace = workspace;
        this.locked = locked;
        this.warnings = warnings;
    }

    Optional<Known> of(TableName table) {
        return known.computeIfAbsent(table, this::find);
    }

    /** Returns the table as the lake has it. One that cannot be read gets a warning, and counts as absent. */
    TableSnapshot stored(TableName table) {
        Optional<Failure> failure = workspace.catalog().tryToRead(table);
        failure.ifPresent(cause ->
                warnings.accept("The stored columns of %s cannot be read: %s".formatted(table, cause.getMessage())));
        return failure.isPresent()
                ? TableSnapshot.absent(table)
                : workspace.catalog().snapshot(table);
    }

    private Optional<Known> find(TableName table) {
        TableSnapshot stored = stored(table);
        Schema columns = stored.exists() ? stored.schema() : locked.getOrDefault(table, Schema.EMPTY);
        if (!(workspace.project().definitions().get(table) instanceof Source source)) {
            return columns.columns().isEmpty() ? Optional.empty() : Optional.of(new Known(columns, false, true));
        }
        if (columns.columns().isEmpty()) {
            columns = fromFiles(source, landing -> landing.of(false));
        }
        if (columns.columns().isEmpty() && source.intake().columns().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Known(
                asDeclared(source, stored, columns.data()), columns.columns().isEmpty(), stored.exists()));
    }

    private Schema fromFiles(Source source, Function<LandingColumns, Schema> look) {
        try {
            return look.apply(new LandingColumns(workspace, source, warnings));
        } catch (Failure e) {
            warnings.accept("The landing files of %s cannot be read: %s".formatted(source.name(), e.getMessage()));
            return Schema.EMPTY;
        }
    }

    /** Applies today's declaration, which may add a column, rename one, or give one another type. */
    private static Schema asDeclared(Source source, TableSnapshot stored, Schema found) {
        Set<String> untyped = stored.settledColumns().orElse(List.of()).stream()
                .filter(column -> column.type() instanceof SettledType.Single single && single.type() == Scalar.UNKNOWN)
                .map(SettledColumn::name)
                .collect(toSet());
        Map<String, ColumnType> columns = new LinkedHashMap<>();
        for (Column column : found.columns()) {
            columns.putIfAbsent(
                    source.intake().nameOf(column.name()),
                    untyped.contains(column.name()) ? Scalar.UNKNOWN : column.type());
        }
        for (DeclaredColumn declared : source.intake().columns()) {
            columns.put(declared.name(), declared.type().orElse(columns.getOrDefault(declared.name(), Scalar.UNKNOWN)));
        }
        if (found.columns().isEmpty()) {
            source.required().forEach(name -> columns.putIfAbsent(name, Scalar.UNKNOWN));
        }
        source.eventTime().ifPresent(name -> columns.replace(name, Scalar.UNKNOWN, Scalar.TIMESTAMP));
        return new Schema(columns.entrySet().stream()
                        .map(column -> new Column(column.getKey(), column.getValue()))
                        .toList())
                .plus(source.intake().drift().rescues() ? List.of(SystemColumns.RESCUED) : List.of());
    }

    /** Takes in the files that have not been loaded, of the sources that have been asked for. Returns whether that changed any columns. */
    boolean includePendingFiles() {
        boolean changed = false;
        for (Map.Entry<TableName, Optional<Known>> entry : known.entrySet()) {
            if (workspace.project().definitions().get(entry.getKey()) instanceof Source source) {
                TableSnapshot stored = stored(source.name());
                Schema coming =
                        fromFiles(source, landing -> stored.exists() ? landing.afterNextRun(stored) : landing.of(true));
                if (!coming.columns().isEmpty()) {
                    Schema all = stored.exists()
                            ? coming
                            : coming.plus(locked.getOrDefault(source.name(), Schema.EMPTY)
                                    .columns());
                    Optional<Known> now = Optional.of(
                            new Known(asDeclared(source, TableSnapshot.absent(source.name()), all), false, false));
                    changed |= !now.equals(entry.setValue(now));
                }
            }
        }
        return changed;
    }
}
