package dev.varve.pipeline.plan;

import dev.varve.project.Cadence;
import dev.varve.project.FilePattern;
import dev.varve.project.Source;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.ClosedPeriod;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The deliveries that are due, and have not come. One that has failed, been excluded or been thinned has come.
 *
 * @param come the slices of the files' own grain
 * @param unready those whose files wait for their marker
 */
public record MissingDeliveries(Cadence cadence, NavigableSet<Slice> come, Set<Slice> unready, ZoneId zone) {
    /** Without {@code every}, this many daily deliveries in a row show that one is due each day. */
    private static final int DAILY = 7;

    public static MissingDeliveries of(Source source, TableState state, Listing listing, ZoneId zone) {
        FilePattern files = source.landing().files();
        Stream<String> excluded = Stream.concat(
                listing.leftOut().stream(),
                source.landing().exclude().stream()
                        .map(FilePattern::toString)
                        .flatMap(path -> Stream.of(path, files.base() + path)));
        NavigableSet<Slice> come = Stream.of(
                        state.receipts().keySet().stream(),
                        listing.files().stream().flatMap(file -> file.date().stream()),
                        excluded.flatMap(path -> files.date(path).stream()))
                .flatMap(slices -> slices)
                .filter(slice -> files.grain().equals(Optional.of(slice.grain())))
                .collect(Collectors.toCollection(TreeSet::new));
        return new MissingDeliveries(
                source.landing().cadence(),
                come,
                listing.unready().stream()
                        .flatMap(path -> files.date(path).stream())
                        .filter(slice -> !come.contains(slice))
                        .collect(Collectors.toSet()),
                zone);
    }

    /** Returns those between the first delivery and the newest. Each is the day, the week or the month in which it was due. */
    public List<Slice> between() {
        return upTo(Instant.MIN);
    }

    /** Returns those that were due by the end of a period, also after the newest delivery. */
    public List<Slice> within(ClosedPeriod period) {
        return Stream.concat(upTo(period.end()).stream(), unready.stream())
                .filter(period::covers)
                .distinct()
                .sorted()
                .toList();
    }

    private List<Slice> upTo(Instant end) {
        Grain grain = cadence.period().orElse(Grain.DAY);
        boolean isStated = cadence.every().isPresent();
        if (come.isEmpty()
                || (isStated ? cadence.period().isEmpty() : come.first().grain() != Grain.DAY)) {
            return List.of();
        }
        NavigableSet<Slice> filled = come.stream()
                .map(slice -> grain.at(slice.start(zone), zone))
                .collect(Collectors.toCollection(TreeSet::new));
        List<Slice> missing = new ArrayList<>();
        int inARow = 0;
        for (Slice delivered : filled) {
            inARow++;
            Optional<Slice> next = Optional.ofNullable(filled.higher(delivered));
            Stream<Slice> gap = Stream.iterate(
                            delivered.plus(1),
                            due -> next.map(later -> due.compareTo(later) < 0)
                                    .orElseGet(() -> !due.end(zone).isAfter(end)),
                            due -> due.plus(1))
                    .filter(due -> cadence.isDue(due, zone));
            List<Slice> due = (isStated || inARow >= DAILY ? gap : gap.limit(1)).toList();
            if (isStated || inARow >= DAILY) {
                missing.addAll(due);
            }
            inARow = due.isEmpty() ? inARow : 0;
        }
        return missing;
    }

    /** Warns of the gaps that these deliveries bring to light, and so of each gap once. */
    Optional<String> warning(TableState table, List<Slice> loaded) {
        Set<Slice> fresh =
                loaded.stream().filter(slice -> table.receipt(slice).isEmpty()).collect(Collectors.toSet());
        List<Slice> gaps = (fresh.isEmpty() ? List.<Slice>of() : between())
                .stream()
                        .filter(due -> Stream.of(come.lower(due), come.higher(due))
                                        .allMatch(Objects::nonNull)
                                && (fresh.contains(come.higher(due))
                                        || (come.first().equals(come.lower(due)) && fresh.contains(come.first()))))
                        .toList();
        return gaps.isEmpty() ? Optional.empty() : Optional.of(describe(table.name(), gaps) + " " + advice());
    }

    public static String describe(TableName source, Collection<Slice> missing) {
        return "%s is missing its delivery for %s.".formatted(source, Slice.fold(missing));
    }

    private String advice() {
        return cadence.every().isPresent()
                ? "If none was due, list the date under except."
                : "It has come every day before. If none was due, say when one is, with every and except.";
    }
}
