package dev.varve.project;

import dev.varve.schema.TableName;
import dev.varve.sql.Sql;
import dev.varve.time.TimeSpan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How a model reads its inputs. All names are those of stored tables, with views seen through.
 *
 * @param inputs every stored table that the query reads
 * @param views every view that it reads, each after those that it reads itself
 */
public record ModelReads(
        List<TableName> inputs,
        List<Model> views,
        Map<TableName, Read> read,
        Set<TableName> optional,
        Optional<TableName> follows) {
    public static final ModelReads NONE = new ModelReads(List.of(), List.of(), Map.of(), Set.of(), Optional.empty());

    /** An entry of {@code read:}. */
    public sealed interface Read {}

    /** A window of this length that ends with the slice. Without a length, it holds everything up to the slice's end. */
    public record Back(Optional<TimeSpan> length) implements Read {
        @Override
        public String toString() {
            return length.map(TimeSpan::toString).orElse("all");
        }
    }

    /** The latest rows whose column falls in the slice. */
    public record By(String column) implements Read {
        @Override
        public String toString() {
            return "by " + Sql.name(column);
        }
    }

    /** The column of a {@code by:} read of this input. */
    public Optional<String> by(TableName input) {
        return read.get(input) instanceof By by ? Optional.of(by.column()) : Optional.empty();
    }
}
