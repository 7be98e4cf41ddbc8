package dev.varve.ingest.typing;

import static java.util.Objects.requireNonNullElse;

import dev.varve.ingest.format.Cell;
import dev.varve.value.Column;
import dev.varve.value.ColumnNames;
import dev.varve.value.Scalar;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column or a struct's field, and the spellings by which a file may name it. */
public final class Slot {
    /** Where it stands in the table when a delivery begins. */
    public enum Status {
        /** Earlier deliveries had it. */
        SETTLED,
        /** Only the settings name it. */
        DECLARED,
        /** This delivery brings it. */
        NEW,
        /** This delivery brings it, and the table does not take it. */
        REFUSED
    }

    private final String name;
    private final Shape shape;
    private final Status status;
    private List<String> was = List.of();
    private @Nullable String spelling;

    Slot(String name, @Nullable String spelling, Shape shape, Status status) {
        this.name = name;
        this.spelling = spelling;
        this.shape = shape;
        this.status = status;
    }

    public String name() {
        return name;
    }

    public Status status() {
        return status;
    }

    /** With {@link Scalar#UNKNOWN} where there has been no value. */
    public Column column() {
        return new Column(name, shape.type());
    }

    /** The header under which it first came. */
    public Optional<String> spelling() {
        return Optional.ofNullable(spelling);
    }

    Shape shape() {
        return shape;
    }

    void alsoKnownAs(List<String> spellings) {
        was = spellings;
    }

    void seenAs(String header) {
        spelling = requireNonNullElse(spelling, header);
    }

    /** How surely a header means this: 0 for its very spelling, then with ever more leeway; or -1 if it does not. */
    int closeness(String header, String loose, String folded) {
        if (header.equals(spelling)) {
            return 0;
        }
        if ((spelling != null && ColumnNames.loose(spelling).equals(loose))
                || (spelling == null && name.equals(loose))) {
            return 1;
        }
        if (was.stream().anyMatch(other -> ColumnNames.loose(other).equals(loose))) {
            return 2;
        }
        if (folded.isEmpty()) {
            return -1;
        }
        if (ColumnNames.fold(name).equals(folded)
                || (spelling != null && ColumnNames.fold(spelling).equals(folded))) {
            return 3;
        }
        return was.stream().anyMatch(other -> ColumnNames.fold(other).equals(folded)) ? 4 : -1;
    }

    /** The letters and digits of every header that could mean this. */
    Stream<String> folds() {
        return Stream.of(Stream.of(name), spelling().stream(), was.stream())
                .flatMap(texts -> texts)
                .map(ColumnNames::fold)
                .distinct();
    }

    /** The value as text, or as lists and maps of text. */
    public @Nullable Object convert(@Nullable Cell cell) {
        return shape.convert(cell);
    }
}
