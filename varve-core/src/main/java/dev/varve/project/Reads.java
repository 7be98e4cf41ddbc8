package dev.varve.project;

import dev.varve.value.Span;
import dev.varve.value.Sql;
import dev.varve.value.TableName;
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
public record Reads(
        List<TableName> inputs,
        List<Model> views,
        Map<TableName, Read> read,
        Set<TableName> optional,
        Optional<TableName> follows) {
    public static final Reads NONE = new Reads(List.of(), List.of(), Map.of(), Set.of(), Optional.empty());

    /** An entry of {@code read:}. */
    public sealed interface Read {}

    /** The stretch that ends with the slice; without a length, all that came before. */
    public record Back(Optional<Span> length) implements Read {
        @Override
        public String toString() {
            return length.map(Span::toString).orElse("all");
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
