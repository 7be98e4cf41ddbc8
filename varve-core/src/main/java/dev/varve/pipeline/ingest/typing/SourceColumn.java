package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNullElse;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.Scalar;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column or a struct's field, and the spellings by which a file may name it. */
public final class SourceColumn implements Serializable {
    /** What the table knows of the column when a delivery begins. */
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
    private final TypeInference typeInference;
    private final Status status;
    private List<String> was = List.of();
    private @Nullable String spelling;

    SourceColumn(String name, @Nullable String spelling, TypeInference typeInference, Status status) {
        this.name = name;
        this.spelling = spelling;
        this.typeInference = typeInference;
        this.status = status;
    }

    public String name() {
        return name;
    }

    public Status status() {
        return status;
    }

    /** With {@link Scalar#UNKNOWN} where there has been no value. */
    public Column toColumn() {
        return new Column(name, typeInference.type());
    }

    /** Returns whether no setting and no earlier delivery has given it a type. Ask before the types are decided. */
    public boolean isUntyped() {
        return typeInference.type() == Scalar.UNKNOWN;
    }

    /** The header under which it first came. */
    public Optional<String> spelling() {
        return Optional.ofNullable(spelling);
    }

    TypeInference typeInference() {
        return typeInference;
    }

    void alsoKnownAs(List<String> spellings) {
        was = spellings;
    }

    List<String> was() {
        return was;
    }

    void seenAs(String header) {
        spelling = requireNonNullElse(spelling, header);
    }

    /** How closely a header matches a column, closest first. A spelling under {@code was} outranks that of earlier files. */
    enum Closeness {
        DECLARED_NAME,
        DECLARED_LETTERS,
        WAS,
        SPELLING,
        LOOSE_SPELLING,
        LETTERS,
        LETTERS_OF_WAS
    }

    /**
     * Returns how closely the header matches this column, or empty if it does not.
     *
     * @param isKey whether it is an object's key. A record need not have every key, so {@code +1} in one and {@code -1} in the next are two fields
     */
    Optional<Closeness> closeness(String header, boolean isKey) {
        String loose = ColumnNames.loose(header);
        String folded = ColumnNames.fold(header);
        boolean byName = ColumnNames.fold(name).equals(folded);
        Map<Closeness, Boolean> matches = new EnumMap<>(Map.of(
                Closeness.DECLARED_NAME, !was.isEmpty() && byName && (name.equals(loose) || header.equals(spelling)),
                Closeness.DECLARED_LETTERS, !was.isEmpty() && byName,
                Closeness.WAS, was.stream().map(ColumnNames::loose).anyMatch(loose::equals),
                Closeness.SPELLING, header.equals(spelling),
                Closeness.LOOSE_SPELLING,
                        spelling().map(ColumnNames::loose).orElse(name).equals(loose),
                Closeness.LETTERS,
                        !folded.isEmpty()
                                && !(isKey
                                        && spelling != null
                                        && !ColumnNames.joined(spelling).equals(ColumnNames.joined(header)))
                                && (byName || spelling().map(ColumnNames::fold).equals(Optional.of(folded))),
                Closeness.LETTERS_OF_WAS,
                        !folded.isEmpty() && was.stream().map(ColumnNames::fold).anyMatch(folded::equals)));
        return matches.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .findFirst();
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
        return typeInference.convert(cell);
    }
}
