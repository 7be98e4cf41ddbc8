package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.FileLimits;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.text.Words;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches headers to the columns of a table or the fields of a struct. It goes by name, never by position. */
final class ColumnMatcher implements Serializable {

    private static final int MOST_REMEMBERED = 1_000;

    private final Optional<ColumnPath> struct;
    private final SchemaInference.Context context;
    private final Map<String, SourceColumn> columns = new LinkedHashMap<>();
    private final Map<List<String>, List<SourceColumn>> matches = new HashMap<>();
    private final Map<String, Set<SourceColumn>> byFold = new HashMap<>();

    /** In order, the matches that are remembered, and any other that was the first to give a header its column. */
    private final Set<Match> history = new LinkedHashSet<>();

    private final Set<List<String>> pairs = new HashSet<>();
    private boolean areKeys;
    private SourceColumn.Status statusOfNew = SourceColumn.Status.NEW;

    private record Candidate(int position, SourceColumn column, SourceColumn.Closeness closeness) {}

    /** Headers that have come together, and the names of their columns. */
    private record Match(List<String> headers, boolean areKeys, List<String> names) {}

    /** @param struct none for the columns of a table */
    ColumnMatcher(Optional<ColumnPath> struct, List<SettledColumn> stored, SchemaInference.Context context) {
        this.struct = struct;
        this.context = context;
        for (SettledColumn column : stored) {
            SourceColumn added = add(
                    column.name(),
                    column.header().orElse(null),
                    column.type(),
                    column.header().isEmpty() ? SourceColumn.Status.DECLARED : SourceColumn.Status.SETTLED);
            added.alsoKnownAs(column.was());
            index(added);
        }
    }

    private SourceColumn add(String name, @Nullable String spelling, SettledType stored, SourceColumn.Status status) {
        if (context.columnCount().incrementAndGet() > FileLimits.COLUMNS && status != SourceColumn.Status.SETTLED) {
            throw new Failure(FileLimits.tooManyColumns()
                    + " and fields, with %s. If an object's keys are data, declare its column as map<string,string> or string."
                            .formatted(path(name)));
        }
        SourceColumn column = new SourceColumn(name, spelling, new TypeInference(path(name), stored, context), status);
        columns.put(name, column);
        index(column);
        return column;
    }

    private ColumnPath path(String name) {
        return struct.map(outer -> outer.field(name)).orElseGet(() -> ColumnPath.of(name));
    }

    private void index(SourceColumn column) {
        column.folds()
                .forEach(fold -> byFold.computeIfAbsent(fold, key -> new LinkedHashSet<>())
                        .add(column));
    }

    /** Says that the headers are the keys of objects. */
    void expectKeys() {
        areKeys = true;
    }

    void refuseNewColumns() {
        statusOfNew = SourceColumn.Status.REFUSED;
    }

    /** The column of this name. One that was settled under another of its spellings becomes it. */
    SourceColumn declare(String name, List<String> was) {
        // A name with a leading underscore claims only the column whose header had one.
        List<String> byName = name.startsWith("_") ? List.of() : List.of(name);
        Set<String> folds = Stream.concat(byName.stream(), was.stream())
                .map(ColumnNames::fold)
                .collect(toSet());
        // A column that arrived when its spelling was already declared stood beside this one in a file, so it is a
        // different column.
        List<String> before =
                columns.containsKey(name) ? requireNonNull(columns.get(name)).was() : List.of();
        Set<String> loose = was.stream()
                .filter(spelling -> !before.contains(spelling))
                .map(ColumnNames::loose)
                .collect(toSet());
        List<SourceColumn> former = columns.values().stream()
                .filter(column -> column.status() == SourceColumn.Status.SETTLED
                        && !column.name().equals(name)
                        && !context.isDeclared(column.name())
                        && (column.spelling()
                                        .map(ColumnNames::loose)
                                        .filter(loose::contains)
                                        .isPresent()
                                || (byName.isEmpty()
                                        && column.spelling()
                                                .map(ColumnNames::declared)
                                                .equals(Optional.of(name)))
                                || (folds.contains(ColumnNames.fold(column.name())) && !columns.containsKey(name))))
                .toList();
        former.forEach(column -> columns.remove(column.name()));
        SourceColumn column = columns.containsKey(name)
                ? requireNonNull(columns.get(name))
                : former.isEmpty()
                        ? add(name, null, SettledType.NONE, SourceColumn.Status.DECLARED)
                        : add(
                                name,
                                former.get(0).spelling().orElse(null),
                                former.get(0).typeInference().settled(),
                                SourceColumn.Status.SETTLED);
        column.alsoKnownAs(was);
        index(column);
        context.formerNames().put(name, former.stream().map(SourceColumn::name).toList());
        return column;
    }

    /** Forgets the columns that only earlier settings named. */
    void forgetUnseen() {
        int before = columns.size();
        columns.values().removeIf(column -> column.spelling().isEmpty());
        context.columnCount().addAndGet(columns.size() - before);
    }

    /** Returns those that the table takes. */
    List<SourceColumn> all() {
        return columns.values().stream()
                .filter(column -> column.status() != SourceColumn.Status.REFUSED)
                .toList();
    }

    /** Returns the column of each header. A header that matches none gets a new column. */
    List<SourceColumn> match(List<String> headers) {
        List<SourceColumn> known = matches.get(headers);
        if (known == null) {
            known = matchAnew(IntStream.range(0, headers.size())
                    .mapToObj(i ->
                            Words.trim(headers.get(i)).isEmpty() ? "column " + (i + 1) : Words.trim(headers.get(i)))
                    .toList());
            remember(headers, known);
        }
        return known;
    }

    private void remember(List<String> headers, List<SourceColumn> matched) {
        int before = pairs.size();
        for (int i = 0; i < headers.size(); i++) {
            pairs.add(List.of(headers.get(i), matched.get(i).name()));
        }
        if (matches.size() < MOST_REMEMBERED || pairs.size() > before) {
            history.add(new Match(List.copyOf(headers), areKeys, names(matched)));
        }
        if (matches.size() < MOST_REMEMBERED) {
            matches.put(List.copyOf(headers), matched);
        }
    }

    private static List<String> names(List<SourceColumn> matched) {
        return matched.stream().map(SourceColumn::name).toList();
    }

    /**
     * Matches the headers that another matcher has met, which began as this one did. Returns whether they lead to columns of the same names here, at
     * every depth. They may not, since each header that has been met bears on the next.
     */
    boolean align(ColumnMatcher other) {
        boolean alike = true;
        for (Match match : other.history) {
            areKeys |= match.areKeys;
            alike &= history.contains(match) || names(match(match.headers)).equals(match.names);
        }
        areKeys |= other.areKeys;
        return alike
                && other.columns.values().stream()
                        .allMatch(column -> named(column.name()).typeInference().align(column.typeInference()));
    }

    /** Takes over what an aligned matcher has observed. */
    void absorb(ColumnMatcher other) {
        other.columns
                .values()
                .forEach(column -> named(column.name()).typeInference().absorb(column.typeInference()));
    }

    SourceColumn named(String name) {
        return requireNonNull(columns.get(name));
    }

    private List<SourceColumn> matchAnew(List<String> headers) {
        Set<String> distinct = new HashSet<>();
        headers.stream().filter(header -> !distinct.add(header)).findFirst().ifPresent(header -> {
            throw new BadRow(
                    "it has two columns named " + Words.quote(header) + ", and nothing tells them apart.",
                    "Rename one in the file, or ");
        });
        List<Candidate> candidates = candidates(headers);
        Map<Integer, SourceColumn> found = new HashMap<>();
        Set<SourceColumn> taken = new HashSet<>();
        for (Candidate candidate : candidates) {
            if (!found.containsKey(candidate.position)
                    && !taken.contains(candidate.column)
                    && isClear(candidate, candidates, found, taken)) {
                found.put(candidate.position, candidate.column);
                taken.add(candidate.column);
            }
        }
        List<SourceColumn> matched = new ArrayList<>();
        for (int i = 0; i < headers.size(); i++) {
            // Beside _id, the header id has the better claim to that name, wherever it stands.
            int namesake = headers.get(i).startsWith("_") && !found.containsKey(i) ? namesake(headers, i) : -1;
            if (namesake > i && !found.containsKey(namesake)) {
                found.put(namesake, newColumn(headers.get(namesake), namesake, taken));
                taken.add(requireNonNull(found.get(namesake)));
            }
            SourceColumn column =
                    found.containsKey(i) ? requireNonNull(found.get(i)) : newColumn(headers.get(i), i, taken);
            taken.add(column);
            column.seenAs(headers.get(i));
            index(column);
            matched.add(column);
        }
        return matched;
    }

    /** Returns the position of the header that gives the same name as another, and has no leading underscore, or -1. */
    private static int namesake(List<String> headers, int position) {
        String name = ColumnNames.normalize(headers.get(position));
        return IntStream.range(0, headers.size())
                .filter(i -> !headers.get(i).startsWith("_")
                        && ColumnNames.normalize(headers.get(i)).equals(name))
                .findFirst()
                .orElse(-1);
    }

    /** The closest first. */
    private List<Candidate> candidates(List<String> headers) {

        return IntStream.range(0, headers.size())
                .boxed()
                .flatMap(i -> {
                    List<Candidate> own = byFold.getOrDefault(ColumnNames.fold(headers.get(i)), Set.of()).stream()
                            .filter(column -> column.equals(columns.get(column.name())))
                            .flatMap(column -> column
                                    .closeness(headers.get(i), areKeys)
                                    .map(closeness -> new Candidate(i, column, closeness))
                                    .stream())
                            .toList();
                    // The header "Growth %" keeps its own column, although its letters match a declared column
                    // "growth".
                    boolean claimed = own.stream()
                            .anyMatch(candidate -> candidate.closeness == SourceColumn.Closeness.SPELLING
                                    || candidate.closeness == SourceColumn.Closeness.WAS);
                    return own.stream()
                            .filter(candidate ->
                                    !claimed || candidate.closeness != SourceColumn.Closeness.DECLARED_LETTERS);
                })
                .sorted(Comparator.comparing(Candidate::closeness))
                .toList();
    }

    /** A match by letters alone counts only if no other header or settled column has as good a claim. Values never go to a column by a guess. */
    private static boolean isClear(
            Candidate candidate, List<Candidate> all, Map<Integer, SourceColumn> found, Set<SourceColumn> taken) {
        return candidate.closeness.compareTo(SourceColumn.Closeness.LETTERS) < 0
                || candidate.column.spelling().isEmpty()
                || all.stream()
                        .noneMatch(other -> other.closeness == candidate.closeness
                                && (other.position == candidate.position) != other.column.equals(candidate.column)
                                && !found.containsKey(other.position)
                                && !taken.contains(other.column));
    }

    private SourceColumn newColumn(String header, int position, Set<SourceColumn> taken) {
        if (context.isDecided()) {
            throw new SampleMismatch();
        }
        String plain =
                ColumnNames.normalize(header).isEmpty() ? "column_" + (position + 1) : ColumnNames.normalize(header);
        String name = plain;
        for (int number = 2; columns.containsKey(name); number++) {
            SourceColumn other = requireNonNull(columns.get(name));
            // The settings may declare growth_2 before any file has two headers that fold to growth.
            if (other.spelling().isEmpty() && !taken.contains(other)) {
                return other;
            }
            name = plain + "_" + number;
        }
        return add(name, header, SettledType.NONE, statusOfNew);
    }

    void observe(List<String> names, List<@Nullable Cell> cells) {
        List<SourceColumn> matched = match(names);
        for (int i = 0; i < Math.min(matched.size(), cells.size()); i++) {
            if (matched.get(i).status() != SourceColumn.Status.REFUSED) {
                matched.get(i).typeInference().observe(cells.get(i));
            }
        }
    }

    /** Puts the columns that files have had into the order in which they first came, before any that are only declared. */
    void arrange(List<SourceColumn> asSeen) {
        List<SourceColumn> ordered = Stream.of(
                        columns.values().stream().filter(column -> column.status() == SourceColumn.Status.SETTLED),
                        asSeen.stream(),
                        columns.values().stream())
                .flatMap(some -> some)
                .distinct()
                .toList();
        columns.clear();
        ordered.forEach(column -> columns.put(column.name(), column));
    }

    List<SettledColumn> settled() {
        return all().stream()
                .map(column -> new SettledColumn(
                        column.name(),
                        column.spelling(),
                        column.was(),
                        column.typeInference().settled()))
                .toList();
    }
}
