package dev.varve.ingest;

import dev.varve.engine.EngineSession;
import dev.varve.error.Failure;
import dev.varve.ingest.format.Formats;
import dev.varve.ingest.typing.AmbiguousFormat;
import dev.varve.ingest.typing.SchemaInference;
import dev.varve.ingest.typing.SourceColumn;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.schema.ColumnNames;
import dev.varve.schema.Scalar;
import dev.varve.schema.TableName;
import dev.varve.time.Slice;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The settings that a set of files needs to load as one source, found by surveying all of their values.
 *
 * @param text for each column that must be declared as text, why
 * @param unreadable for each file that would fail whatever the settings, why
 * @param malformed whether some rows have the wrong number of fields, or cannot be parsed
 */
public record SuggestedSettings(Map<String, String> text, Map<String, String> unreadable, boolean malformed) {
    /** @param files in the order in which they would load */
    public static SuggestedSettings on(TableName name, Map<String, Path> files, EngineSession session, ZoneId zone) {
        Advisor advisor = new Advisor(name, session, zone);
        files.forEach(advisor::meet);
        advisor.findText();
        return new SuggestedSettings(advisor.text, advisor.unreadable, advisor.malformed);
    }

    private static final class Advisor {
        private final TableName name;
        private final EngineSession session;
        private final ZoneId zone;
        private final Map<String, String> text = new LinkedHashMap<>();
        private final Map<String, String> unreadable = new LinkedHashMap<>();
        private final Map<String, Boolean> beganAsText = new HashMap<>();
        private final Set<String> known = new HashSet<>();
        private final List<DeliveryFile> readable = new ArrayList<>();
        private boolean malformed;

        Advisor(TableName name, EngineSession session, ZoneId zone) {
            this.name = name;
            this.session = session;
            this.zone = zone;
        }

        private Source source() {
            return Source.plain(
                    name,
                    text.keySet().stream()
                            .map(column ->
                                    new DeclaredColumn(column, Optional.of(Scalar.STRING), Optional.empty(), List.of()))
                            .toList());
        }

        /** Notes what each column would become, if this file were the first to have values in it. */
        void meet(String path, Path file) {
            try {
                Formats.Request request = new Formats.Request(
                        file,
                        source(),
                        Slice.WHOLE,
                        header -> known.contains(ColumnNames.fold(header)),
                        Formats.EncodingScan.WHOLE);
                DeliveryFile open = DeliveryFile.open(path, request, session);
                if (!known.isEmpty()
                        && open.content()
                                .header()
                                .filter(header -> header.stream().noneMatch(request.known()))
                                .isPresent()) {
                    throw new Failure("its header shares no column with the files before it.");
                }
                ColumnSurvey survey = ColumnSurvey.of(
                        source(), new SchemaInference(source(), zone, List.of()), List.of(open), Long.MAX_VALUE);
                malformed |= !survey.malformed().isEmpty();
                readable.add(open);
                survey.inference()
                        .columns()
                        .forEach(target ->
                                known.add(ColumnNames.fold(target.spelling().orElse(target.name()))));
                survey.inference().decide(steps -> Optional.empty(), warning -> {});
                survey.inference().columns().stream()
                        .map(SourceColumn::toColumn)
                        .filter(column -> column.type() != Scalar.UNKNOWN)
                        .forEach(column -> beganAsText.putIfAbsent(column.name(), column.type() == Scalar.STRING));
            } catch (AmbiguousFormat e) {
                beganAsText.putIfAbsent(e.column(), false);
            } catch (Failure e) {
                unreadable.put(path, Failure.messageOf(e).replace(path + ": ", ""));
            }
        }

        /** Finds the columns that are text over all files but not in the first. Unless they are declared as text, later files would fail. */
        void findText() {
            while (true) {
                SchemaInference inference = ColumnSurvey.of(
                                source(), new SchemaInference(source(), zone, List.of()), readable, Long.MAX_VALUE)
                        .inference();
                try {
                    inference.decide(steps -> Optional.empty(), warning -> {});
                    inference.columns().stream()
                            .map(SourceColumn::toColumn)
                            .filter(column ->
                                    column.type() == Scalar.STRING && !beganAsText.getOrDefault(column.name(), false))
                            .forEach(column -> text.putIfAbsent(column.name(), "Its values are not all of one type."));
                    return;
                } catch (AmbiguousFormat e) {
                    text.put(e.column(), Failure.messageOf(e));
                }
            }
        }
    }
}
