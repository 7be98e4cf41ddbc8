package dev.varve.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.project.FilePattern;
import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The warnings that go with a source's plan. */
record DeliveryWarnings(Source source, TableState state, PlanScope scope, ZoneId zone) {
    /** A delivery that is this much older than the first has probably been given the wrong year. */
    private static final TimeSpan FAR_BACK = new TimeSpan(3, "mo");

    private static final FilePattern ANY_DATE = FilePattern.parse("*{date}*");

    List<String> of(List<SourcePlan.Load> loads, Map<Slice, DeliveryFiles.Wanted> wanted) {
        List<String> warnings = new ArrayList<>(repeats(loads, wanted));
        loads.forEach(load -> landsBehind(load).ifPresent(warnings::add));
        loads.forEach(load -> stacksDates(load).ifPresent(warnings::add));
        source.intake().columns().stream()
                .filter(column -> !loads.isEmpty()
                        && column.format()
                                .filter(format -> format.endsWith("'Z'"))
                                .isPresent()
                        && !source.intake()
                                .zoneOf(column.name(), zone)
                                .normalized()
                                .equals(ZoneOffset.UTC))
                .forEach(column -> warnings.add(
                        "%s: the format of %s takes 'Z' for a mere letter, so its times are not read as UTC. Write X in its place."
                                .formatted(source.name(), column.name())));

        farBack(loads)
                .ifPresent(load -> warnings.add(
                        "%s: %s is dated %s, months before the first delivery so far, and its readers now begin there. If the date is wrong, add the file to exclude before the next delivery."
                                .formatted(source.name(), paths(load), load.slice())));
        List<Slice> unforced = wanted.entrySet().stream()
                .filter(entry -> scope.forces()
                        && scope.covers(entry.getKey(), zone)
                        && !entry.getValue().gone().isEmpty())
                .map(Map.Entry::getKey)
                .toList();
        if (!unforced.isEmpty()) {
            warnings.add("%s%s cannot be loaded again where its files are gone, so those rows stay as they are."
                    .formatted(source.name(), unforced.get(0).isWhole() ? "" : " " + Slice.fold(unforced)));
        }
        return warnings;
    }

    private static String paths(SourcePlan.Load load) {
        return Words.list(load.read().stream().map(LandedFile::location).toList());
    }

    /** Warns of a file that has the same bytes as another, since its rows are then loaded twice. Only a full export may repeat another day's. */
    private List<String> repeats(List<SourcePlan.Load> loads, Map<Slice, DeliveryFiles.Wanted> wanted) {
        if (loads.isEmpty()) {
            return List.of();
        }
        Map<String, LoadedFile> anywhere = new HashMap<>();
        if (source.eventTime().isPresent()) {
            state.receipts().values().stream()
                    .filter(receipt -> wanted.containsKey(receipt.slice()))
                    .forEach(receipt -> {
                        Set<String> staying =
                                requireNonNull(wanted.get(receipt.slice())).paths();
                        receipt.files().stream()
                                .filter(file -> staying.contains(file.path()))
                                .forEach(file -> anywhere.put(file.file().hash(), file));
                    });
        }
        List<String> warnings = new ArrayList<>();
        for (SourcePlan.Load load : loads) {
            Map<String, LoadedFile> beside = load.kept().stream()
                    .collect(toMap(file -> file.file().hash(), file -> file, (first, later) -> later));
            for (LandedFile file : load.read()) {
                LoadedFile twin = beside.getOrDefault(file.hash(), anywhere.get(file.hash()));
                if (twin != null && twin.rows() > 0 && !twin.path().equals(file.path())) {
                    warnings.add(
                            "%s has the same bytes as %s, and both are loaded. If that is not meant, add one to exclude."
                                    .formatted(file.path(), twin.path()));
                }
            }
        }
        return warnings;
    }

    /** Warns where the exports of several days become one delivery, which multiplies every count. */
    private Optional<String> stacksDates(SourcePlan.Load load) {
        boolean stacks = source.isUndatedExport()
                && load.read().stream()
                                .flatMap(file -> ANY_DATE.date(FilePattern.nameOf(file.path())).stream())
                                .distinct()
                                .count()
                        > 1;
        return stacks
                ? Optional.of("%s: %s have different dates, but are one delivery, since files has no {date}."
                        .formatted(source.name(), paths(load)))
                : Optional.empty();
    }

    /** Warns when an undated file lands behind the newest slice, as it does after a run with a later {@code --date}. */
    private Optional<String> landsBehind(SourcePlan.Load load) {
        boolean takesRunsDate = source.landing().files().grain().isEmpty()
                && !source.changeLogFormat().namesItsFiles()
                && load.slice().equals(Slice.of(scope.today()));
        if (!takesRunsDate || source.eventTime().isPresent()) {
            return Optional.empty();
        }
        String effect = source.deliversEverything()
                ? "Readers of the latest state will not see it."
                : "Its rows count as older than that slice's.";
        return state.slices().stream()
                .max(Comparator.naturalOrder())
                .filter(newest -> newest.grain() == Grain.DAY && newest.compareTo(load.slice()) > 0)
                .map(newest ->
                        "%s: %s has no date, and lands in %s, behind the newest slice %s. %s If --date was wrong, now or earlier, find the version before in varve history %1$s, and go back to it with varve restore."
                                .formatted(source.name(), paths(load), load.slice(), newest, effect));
    }

    /** The load that would stretch the source far into the past, with nothing between. */
    Optional<SourcePlan.Load> farBack(List<SourcePlan.Load> loads) {
        if (state.receipts().isEmpty() || state.receipts().firstKey().isWhole()) {
            return Optional.empty();
        }
        Slice first = state.receipts().firstKey();
        return loads.stream()
                .filter(load ->
                        load.slice().grain() == first.grain() && load.slice().compareTo(first) < 0)
                .reduce((earlier, later) -> later)
                .filter(load -> load.slice().end(zone).isBefore(FAR_BACK.before(first.start(zone), zone)));
    }
}
