package dev.varve.project;

import dev.varve.shared.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How a model reads its inputs. All names are those of stored tables, with views seen through.
 *
 * @param inputs every other stored table that the query or a check reads
 * @param onlyChecked those of them that the query does not read. They have no say in which slices there are
 * @param views every view that it reads, each after those that it reads itself
 * @param previous whether it reads its own slice before
 */
public record ModelReads(
        List<TableName> inputs,
        Set<TableName> onlyChecked,
        List<Model> views,
        Map<TableName, ReadWindow> read,
        Set<TableName> optional,
        Optional<TableName> follows,
        boolean previous,
        RowOrder rowOrder) {
    /** What the order of its inputs' rows means to a model. */
    public enum RowOrder {
        IGNORED,
        /** Its result may depend on it. */
        USED,
        /** A reader depends on the order of the model's own rows, which may follow from it. */
        PASSED_ON
    }

    public static final ModelReads NONE = new ModelReads(
            List.of(), Set.of(), List.of(), Map.of(), Set.of(), Optional.empty(), false, RowOrder.IGNORED);

    /** The column of a {@code by:} read of this input. */
    public Optional<String> by(TableName input) {
        return read.get(input) instanceof ReadWindow.By by ? Optional.of(by.column()) : Optional.empty();
    }

    ModelReads withOptional(Set<TableName> others) {
        return new ModelReads(inputs, onlyChecked, views, read, others, follows, previous, rowOrder);
    }

    ModelReads passingOrderOn() {
        return new ModelReads(inputs, onlyChecked, views, read, optional, follows, previous, RowOrder.PASSED_ON);
    }

    /** Returns whether every slice is to see this input as a table would. */
    public boolean isLatest(TableName input) {
        return read.get(input) instanceof ReadWindow.Latest;
    }
}
