package dev.varve.ingest.typing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ingest.format.Cell;
import dev.varve.ingest.format.Limits;
import dev.varve.value.ColumnNames;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a table or the fields of a struct. Headers find them by name, never by position. */
final class Slots {

    private static final int MOST_REMEMBERED = 1_000;

    private final Function<String, Spot> spots;
    private final Typing.Context context;
    private final Map<String, Slot> slots = new LinkedHashMap<>();
    private final Map<List<String>, List<Slot>> matches = new HashMap<>();
    private Slot.Status newcomers = Slot.Status.NEW;

    private record Candidate(int position, Slot slot, Slot.Closeness closeness) {}

    Slots(Function<String, Spot> spots, JsonNode stored, Typing.Context context) {
        this.spots = spots;
        this.context = context;
        for (JsonNode json : stored) {
            String spelling = Json.optional(json, "header", text -> text).orElse(null);
            add(
                            json.path("name").asText(),
                            spelling,
                            json,
                            spelling == null ? Slot.Status.DECLARED : Slot.Status.SETTLED)
                    .alsoKnownAs(Json.list(json.path("was"), JsonNode::asText));
        }
    }

    private Slot add(String name, @Nullable String spelling, JsonNode stored, Slot.Status status) {
        if (context.leaves().size() >= 2 * Limits.COLUMNS) {
            throw new Failure(Limits.tooManyColumns()
                    + " and fields. If an object's keys are data, declare its column as map<string,string> or string.");
        }
        Slot slot = new Slot(name, spelling, new Shape(spots.apply(name), stored, context), status);
        slots.put(name, slot);
        return slot;
    }

    void refuseNewcomers() {
        newcomers = Slot.Status.REFUSED;
    }

    /** The column of this name. One that was settled under another of its spellings becomes it. */
    Slot declare(String name, List<String> was) {
        Set<String> folds = Stream.concat(Stream.of(name), was.stream())
                .map(ColumnNames::fold)
                .collect(toSet());
        // A column that came while its spelling was already declared stood beside this one in a file, and is not the
        // same.
        List<String> before =
                slots.containsKey(name) ? requireNonNull(slots.get(name)).was() : List.of();
        Set<String> loose = was.stream()
                .filter(spelling -> !before.contains(spelling))
                .map(ColumnNames::loose)
                .collect(toSet());
        List<Slot> former = slots.values().stream()
                .filter(slot -> slot.status() == Slot.Status.SETTLED
                        && !slot.name().equals(name)
                        && !context.isDeclared(slot.name())
                        && (slot.spelling()
                                        .map(ColumnNames::loose)
                                        .filter(loose::contains)
                                        .isPresent()
                                || (folds.contains(ColumnNames.fold(slot.name())) && !slots.containsKey(name))))
                .toList();
        former.forEach(slot -> slots.remove(slot.name()));
        Slot slot = slots.containsKey(name)
                ? requireNonNull(slots.get(name))
                : former.isEmpty()
                        ? add(name, null, Json.object(), Slot.Status.DECLARED)
                        : add(
                                name,
                                former.get(0).spelling().orElse(null),
                                former.get(0).shape().store(Json.object()),
                                Slot.Status.SETTLED);
        slot.alsoKnownAs(was);
        context.formerNames().put(name, former.stream().map(Slot::name).toList());
        return slot;
    }

    /** Forgets the columns that only earlier settings named. */
    void forgetUnseen() {
        slots.values().removeIf(slot -> slot.spelling().isEmpty());
    }

    /** Those that the table takes. */
    List<Slot> all() {
        return slots.values().stream()
                .filter(slot -> slot.status() != Slot.Status.REFUSED)
                .toList();
    }

    /** For each header its slot, which is new if none is meant. */
    List<Slot> match(List<String> headers) {
        List<Slot> known = matches.get(headers);
        if (known == null) {
            known = matchAnew(IntStream.range(0, headers.size())
                    .mapToObj(i ->
                            Words.trim(headers.get(i)).isEmpty() ? "column " + (i + 1) : Words.trim(headers.get(i)))
                    .toList());
            if (matches.size() < MOST_REMEMBERED) {
                matches.put(List.copyOf(headers), known);
            }
        }
        return known;
    }

    private List<Slot> matchAnew(List<String> headers) {
        Set<String> distinct = new HashSet<>();
        headers.stream().filter(header -> !distinct.add(header)).findFirst().ifPresent(header -> {
            throw new Misfit(
                    "it has two columns named " + Words.quote(header) + ", and nothing tells them apart.",
                    "Rename one in the file, or ");
        });
        List<Candidate> candidates = candidates(headers);
        Map<Integer, Slot> found = new HashMap<>();
        Set<Slot> taken = new HashSet<>();
        for (Candidate candidate : candidates) {
            if (!found.containsKey(candidate.position)
                    && !taken.contains(candidate.slot)
                    && isClear(candidate, candidates, found, taken)) {
                found.put(candidate.position, candidate.slot);
                taken.add(candidate.slot);
            }
        }
        List<Slot> matched = new ArrayList<>();
        for (int i = 0; i < headers.size(); i++) {
            Slot slot = found.containsKey(i) ? requireNonNull(found.get(i)) : newcomer(headers.get(i), i, taken);
            taken.add(slot);
            slot.seenAs(headers.get(i));
            matched.add(slot);
        }
        return matched;
    }

    /** The closest first. */
    private List<Candidate> candidates(List<String> headers) {
        Map<String, List<Slot>> byFold = new HashMap<>();
        slots.values()
                .forEach(slot -> slot.folds()
                        .forEach(fold -> byFold.computeIfAbsent(fold, key -> new ArrayList<>())
                                .add(slot)));
        return IntStream.range(0, headers.size())
                .boxed()
                .flatMap(i -> {
                    List<Candidate> own = byFold.getOrDefault(ColumnNames.fold(headers.get(i)), List.of()).stream()
                            .flatMap(
                                    slot -> slot
                                            .closeness(headers.get(i))
                                            .map(closeness -> new Candidate(i, slot, closeness))
                                            .stream())
                            .toList();
                    // Growth % is its own column's, though its letters are those of a declared growth.
                    boolean claimed = own.stream()
                            .anyMatch(candidate -> candidate.closeness == Slot.Closeness.SPELLING
                                    || candidate.closeness == Slot.Closeness.WAS);
                    return own.stream()
                            .filter(candidate -> !claimed || candidate.closeness != Slot.Closeness.DECLARED_LETTERS);
                })
                .sorted(Comparator.comparing(Candidate::closeness))
                .toList();
    }

    /** A match by letters alone counts only if no other header or settled column has as good a claim. Values never go to a column by a guess. */
    private static boolean isClear(
            Candidate candidate, List<Candidate> all, Map<Integer, Slot> found, Set<Slot> taken) {
        return candidate.closeness.compareTo(Slot.Closeness.LETTERS) < 0
                || candidate.slot.spelling().isEmpty()
                || all.stream()
                        .noneMatch(other -> other.closeness == candidate.closeness
                                && (other.position == candidate.position) != other.slot.equals(candidate.slot)
                                && !found.containsKey(other.position)
                                && !taken.contains(other.slot));
    }

    private Slot newcomer(String header, int position, Set<Slot> taken) {
        if (context.isDecided()) {
            throw new Surprise();
        }
        String plain =
                ColumnNames.normalize(header).isEmpty() ? "column_" + (position + 1) : ColumnNames.normalize(header);
        String name = plain;
        for (int number = 2; slots.containsKey(name); number++) {
            Slot other = requireNonNull(slots.get(name));
            // The settings may declare growth_2 before any file has two headers that fold to growth.
            if (other.spelling().isEmpty() && !taken.contains(other)) {
                return other;
            }
            name = plain + "_" + number;
        }
        return add(name, header, Json.object(), newcomers);
    }

    void observe(List<String> names, List<@Nullable Cell> cells) {
        List<Slot> matched = match(names);
        for (int i = 0; i < Math.min(matched.size(), cells.size()); i++) {
            if (matched.get(i).status() != Slot.Status.REFUSED) {
                matched.get(i).shape().observe(cells.get(i));
            }
        }
    }

    /** Puts the columns that files have had into the order in which they first came, before any that are only declared. */
    void arrange(List<Slot> asSeen) {
        List<Slot> ordered = Stream.of(
                        slots.values().stream().filter(slot -> slot.status() == Slot.Status.SETTLED),
                        asSeen.stream(),
                        slots.values().stream())
                .flatMap(some -> some)
                .distinct()
                .toList();
        slots.clear();
        ordered.forEach(slot -> slots.put(slot.name(), slot));
    }

    ArrayNode store() {
        ArrayNode stored = Json.array();
        for (Slot slot : all()) {
            ObjectNode json = stored.addObject().put("name", slot.name());
            slot.spelling().ifPresent(header -> json.put("header", header));
            slot.was().forEach(spelling -> json.withArrayProperty("was").add(spelling));
            slot.shape().store(json);
        }
        return stored;
    }
}
