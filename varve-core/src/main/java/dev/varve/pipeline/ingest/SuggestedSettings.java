package dev.varve.pipeline.ingest;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.format.FileNotes.Suggestion;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.pipeline.ingest.format.Preamble;
import dev.varve.pipeline.ingest.typing.AmbiguousFormat;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.SourceColumn;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.TableColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * The settings that a set of files needs to load as one source, found by surveying all of their values.
 *
 * @param settings those of the source itself
 * @param columns those under {@code columns}, each with a column's name as its key
 * @param unreadable for each file that would fail whatever the settings, why
 * @param malformed whether some rows have the wrong number of fields, or cannot be parsed
 */
public record SuggestedSettings(
        List<Suggestion> settings, List<Suggestion> columns, Map<String, String> unreadable, boolean malformed) {
    /** These lose no row of a file that does not need them. Any other is written only if every file calls for it. */
    private static final Set<String> HARMLESS = Set.of("duplicate_headers", "skip_rows");

    /** Tried on files with malformed rows, and kept if that leaves none, and loses no sound row. */
    private static final List<Suggestion> CURES = List.of(
            new Suggestion("escape", "\"\\\\\"", "A backslash stands before a quote within a field."),
            new Suggestion("comment", "\"#\"", "Some lines are comments."),
            new Suggestion("skip_trailing_rows", "1", "The files end with a footer."),
            new Suggestion("skip_trailing_rows", "2", "The files end with a footer."),
            new Suggestion("skip_trailing_rows", "3", "The files end with a footer."));

    /** @param files in the order in which they would load */
    public static SuggestedSettings on(TableName name, Map<String, Path> files, EngineSession session, ZoneId zone) {
        try (Scratch members = Scratch.temporary()) {
            Trial trial = new Trial(name, files, session, zone, members, List.of());
            for (Optional<Trial> better = trial.improved(); better.isPresent(); better = trial.improved()) {
                trial = better.get();
            }
            return new SuggestedSettings(trial.settings, trial.columns(), trial.unreadable, trial.malformed);
        }
    }

    /** What the files give under some settings. */
    private static final class Trial {
        private final TableName name;
        private final Map<String, Path> files;
        private final EngineSession session;
        private final ZoneId zone;
        private final Scratch members;
        private final List<Suggestion> settings;
        private final Map<String, String> unreadable = new LinkedHashMap<>();
        private final Map<String, Boolean> beganAsText = new HashMap<>();
        private final Set<String> known = new HashSet<>();
        private final List<DeliveryFile> readable = new ArrayList<>();
        private final List<List<Suggestion>> wishes = new ArrayList<>();
        private boolean malformed;
        private boolean skipsData;

        Trial(
                TableName name,
                Map<String, Path> files,
                EngineSession session,
                ZoneId zone,
                Scratch members,
                List<Suggestion> settings) {
            this.members = members;
            this.name = name;
            this.files = files;
            this.session = session;
            this.zone = zone;
            this.settings = settings;
            Source source = source(List.of());
            files.forEach((path, file) -> meet(source, path, file));
        }

        private Source source(Collection<Suggestion> columns) {
            return Source.plain(
                    name,
                    Stream.concat(
                                    settings.stream().map(setting -> setting.key() + ": " + setting.value()),
                                    Stream.of(columns.stream()
                                            .map(column -> Json.quote(column.key()) + ": " + column.value())
                                            .collect(joining(", ", "columns: {", "}"))))
                            .collect(joining("\n")));
        }

        private ColumnSurvey survey(Source source, List<DeliveryFile> some) {
            return ColumnSurvey.of(
                    source,
                    new SchemaInference(source, zone, List.of(), Slice.WHOLE, Optional.empty(), FileNotes.OnDoubt.FAIL),
                    some,
                    Long.MAX_VALUE);
        }

        /** Notes which settings a file calls for, and what each column would become if this file were the first to have values in it. */
        private void meet(Source source, String path, Path file) {
            FileNotes notes = new FileNotes(FileNotes.OnDoubt.FAIL);
            try {
                TableColumns columns = header -> known.contains(ColumnNames.fold(header));
                DeliveryFile.reading(path, () -> {
                    Preamble.suggest(new Formats.Request(file, path, source, Slice.WHOLE, columns, notes));
                    return notes;
                });
                List<DeliveryFile> open = new DeliveryFile.Opener(source, Slice.WHOLE, columns, Map.of())
                        .open(path, file, any -> notes, session, members);
                if (!known.isEmpty()
                        && open.stream()
                                .flatMap(each -> each.content().header().stream())
                                .anyMatch(header -> header.stream().noneMatch(columns))) {
                    throw new Failure("its header shares no column with the files before it.");
                }
                ColumnSurvey survey = survey(source, open);
                malformed |= !survey.malformed().isEmpty();
                readable.addAll(open);
                survey.inference()
                        .columns()
                        .forEach(column ->
                                known.add(ColumnNames.fold(column.spelling().orElse(column.name()))));
                noteTypes(survey.inference());
                survey.loneTexts().values().stream()
                        .flatMap(texts -> LoneTexts.findings(texts, survey.inference()).stream())
                        .flatMap(finding -> finding.suggestion().stream())
                        .forEach(wish -> notes.suggest(wish.key(), wish.value(), wish.why()));
                wishes.add(notes.suggestions());
                skipsData |= notes.hasDoubtfulSkip();
            } catch (Failure e) {
                unreadable.put(path, Failure.messageOf(e).replace(path + ": ", ""));
                Optional.of(notes.suggestions()).filter(some -> !some.isEmpty()).ifPresent(wishes::add);
            }
        }

        private void noteTypes(SchemaInference inference) {
            inference.decideWhatItCan().forEach(doubt -> beganAsText.putIfAbsent(doubt.column(), false));
            inference.columns().stream()
                    .map(SourceColumn::toColumn)
                    .filter(column -> column.type() != Scalar.UNKNOWN)
                    .forEach(column -> beganAsText.putIfAbsent(column.name(), column.type() == Scalar.STRING));
        }

        /** Returns a trial with more settings, if the files call for any. Those about the header come first, since all else depends on them. */
        Optional<Trial> improved() {
            List<Suggestion> wanted = wishes.stream()
                    .flatMap(List::stream)
                    .distinct()
                    .filter(wish -> HARMLESS.contains(wish.key())
                            || wishes.stream()
                                    .allMatch(ofFile -> ofFile.stream()
                                            .anyMatch(other -> other.key().equals(wish.key())
                                                    && other.value().equals(wish.value()))))
                    .filter(this::isNew)
                    .toList();
            List<Suggestion> headerless = wanted.stream()
                    .filter(wish -> Set.of("header", "layouts").contains(wish.key()))
                    .toList();
            if (headerless.size() == 2) {
                return Optional.of(with(headerless));
            }
            return wanted.stream()
                    .filter(wish -> !headerless.contains(wish))
                    .map(wish -> with(List.of(wish)))
                    .filter(trial -> !trial.skipsData)
                    .findFirst()
                    .or(() -> malformed || unreadable.values().stream().anyMatch(why -> why.contains("escape"))
                            ? cured()
                            : Optional.empty());
        }

        private boolean isNew(Suggestion wish) {
            // Each wish for skip_rows holds all that are skipped already.
            return settings.stream()
                    .noneMatch(setting -> (setting.key().equals(wish.key())
                                    && (!wish.key().equals("skip_rows")
                                            || setting.value().length()
                                                    >= wish.value().length()))
                            || (setting.key().equals("layouts") && wish.key().equals("skip_after_header")));
        }

        private Optional<Trial> cured() {
            long sound = soundRows();
            for (Suggestion cure : CURES.stream().filter(this::isNew).toList()) {
                Trial trial = with(List.of(cure));
                if (!trial.malformed
                        && !trial.skipsData
                        && unreadable.keySet().containsAll(trial.unreadable.keySet())
                        && trial.soundRows() >= sound) {
                    return Optional.of(trial)
                            .filter(better -> malformed || better.unreadable.size() < unreadable.size());
                }
            }
            return Optional.empty();
        }

        private long soundRows() {
            AtomicLong count = new AtomicLong();
            readable.forEach(file -> file.visit(row -> {
                count.addAndGet(
                        row.problem() == null
                                        && row.cells().size() == row.names().size()
                                ? 1
                                : 0);
                return true;
            }));
            return count.get();
        }

        private Trial with(List<Suggestion> more) {
            return new Trial(
                    name,
                    files,
                    session,
                    zone,
                    members,
                    Stream.concat(
                                    settings.stream()
                                            .filter(old -> more.stream()
                                                    .noneMatch(
                                                            wish -> wish.key().equals(old.key()))),
                                    more.stream())
                            .toList());
        }

        /** Finds the columns with two possible notations, and those that are text over all files but not in the first. Unless they are declared, files would fail. */
        List<Suggestion> columns() {
            SchemaInference inference = survey(source(List.of()), readable).inference();
            Map<String, Suggestion> columns = new LinkedHashMap<>();
            for (AmbiguousFormat doubt : inference.decideWhatItCan()) {
                columns.put(
                        doubt.column(),
                        doubt.likelyFormat()
                                .map(format -> new Suggestion(
                                        doubt.column(),
                                        "{format: " + Json.quote(format) + "}",
                                        "The year seems to come first."))
                                .orElse(new Suggestion(doubt.column(), "{type: string}", Failure.messageOf(doubt))));
            }
            inference.columns().stream()
                    .map(SourceColumn::toColumn)
                    .filter(column -> column.type() == Scalar.STRING && !beganAsText.getOrDefault(column.name(), false))
                    .forEach(column -> columns.putIfAbsent(
                            column.name(),
                            new Suggestion(column.name(), "{type: string}", "Its values are not all of one type.")));
            return List.copyOf(columns.values());
        }
    }
}
