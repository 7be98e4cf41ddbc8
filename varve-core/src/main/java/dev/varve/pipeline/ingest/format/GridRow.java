package dev.varve.pipeline.ingest.format;

import dev.varve.shared.text.Words;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a CSV file or a sheet, before its place in the table is known.
 *
 * @param cells null where a field is empty
 * @param problem what is wrong with its quoting
 */
record GridRow(
        long line, List<@Nullable Cell> cells, @Nullable String problem, Supplier<String> raw) {
    /** The cells as headers. */
    List<String> texts() {
        return cells.stream()
                .map(cell -> Words.trim(Cell.textOf(cell).replace("\uFEFF", "")))
                .toList();
    }

    boolean isFilled(int position) {
        return !Words.trim(Cell.textOf(cells.get(position))).isEmpty();
    }

    /** The number of cells up to the last that is filled. */
    int extent() {
        int extent = cells.size();
        while (extent > 0 && !isFilled(extent - 1)) {
            extent--;
        }
        return extent;
    }

    ValueShape shape(int position) {
        return position < cells.size() ? ValueShape.of(cells.get(position)) : ValueShape.EMPTY;
    }

    /** Returns whether it holds nothing but words. */
    boolean isAllText() {
        return IntStream.range(0, cells.size()).allMatch(i -> !isFilled(i) || shape(i) == ValueShape.TEXT);
    }

    /** Returns whether it holds nothing but words, and stands above a column of numbers or dates. */
    boolean heads(List<GridRow> below) {
        return isAllText()
                && IntStream.range(0, cells.size())
                        .anyMatch(i -> isFilled(i) && ValueShape.of(below, i).isValue());
    }

    /** Returns whether each of its cells could stand in the same column as those of the other rows. */
    boolean fits(List<GridRow> others) {
        return IntStream.range(0, cells.size()).allMatch(i -> {
            ValueShape column = ValueShape.of(others, i);
            return !column.isValue() || column.with(shape(i)).isValue();
        });
    }

    /** Returns the first field that is not empty. */
    String label() {
        for (Cell cell : cells) {
            String text = Words.trim(Cell.textOf(cell));
            if (!text.isEmpty()) {
                return text;
            }
        }
        return "";
    }

    String quoted() {
        return Words.quote(String.join(" ", texts()).strip());
    }

    int filled() {
        return (int) IntStream.range(0, cells.size()).filter(this::isFilled).count();
    }

    boolean isBlank() {
        return problem == null && extent() == 0;
    }
}
