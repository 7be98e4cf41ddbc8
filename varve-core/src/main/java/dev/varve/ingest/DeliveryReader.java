package dev.varve.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.engine.EmbeddedSession;
import dev.varve.ingest.format.Formats;
import dev.varve.ingest.typing.NoClue;
import dev.varve.ingest.typing.StoredValues;
import dev.varve.ingest.typing.Surprise;
import dev.varve.ingest.typing.Typing;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.value.Failure;
import dev.varve.value.Words;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads one delivery, whole or not at all.
 *
 * <p>The start of each file suggests the columns, and the rest is converted in one pass that checks every value against them.
 * Only if that meets a surprise are all values surveyed first, and then converted. Both ways give the same result.
 */
public record DeliveryReader(EmbeddedSession session, Scratch scratch, ZoneId zone) {
    /** @throws NoClue if a column has two readings, which another delivery may decide */
    public Ingested read(Delivery delivery) {
        if (delivery.source().intake().columns().stream().anyMatch(DeclaredColumn::isZoneless)) {
            session.keepZonelessTimes();
        }
        try {
            try {
                return read(delivery, Formats.Scrutiny.START);
            } catch (OpenFile.Undecodable e) {
                return read(delivery, Formats.Scrutiny.WHOLE);
            }
        } catch (IOException e) {
            throw Failure.cannot(
                    "write the rows of " + Words.list(delivery.files().keySet()), e);
        }
    }

    private Ingested read(Delivery delivery, Formats.Scrutiny scrutiny) throws IOException {
        Source source = delivery.source();
        Typing typing = new Typing(source, zone, delivery.settled());
        List<OpenFile> files = new ArrayList<>();
        delivery.files()
                .forEach((path, file) -> files.add(OpenFile.open(
                        path, new Formats.Request(file, source, delivery.slice(), typing::knows, scrutiny), session)));
        Survey survey = Survey.of(source, typing, files, Survey.START);
        Optional<JsonNode> tried = Optional.empty();
        if (!survey.isComplete()) {
            try {
                decide(survey, delivery);
                if (typing.isFirm()) {
                    tried = Optional.of(typing.settled());
                    return new Converter(source, survey, session, scratch)
                            .convert(files, survey.regular(), delivery.kept());
                }
            } catch (Surprise | NoClue e) {
                // The start was not enough to go by.
            }
            survey = Survey.of(source, new Typing(source, zone, delivery.settled()), files, Long.MAX_VALUE);
        }
        decide(survey, delivery);
        try {
            return new Converter(source, survey, session, scratch)
                    .convert(
                            files,
                            tried.equals(Optional.of(survey.typing().settled())) ? Set.of() : survey.regular(),
                            delivery.kept());
        } catch (Surprise e) {
            return new Converter(source, survey, session, scratch).convert(files, Set.of(), delivery.kept());
        }
    }

    private void decide(Survey survey, Delivery delivery) {
        String files = Words.list(delivery.files().keySet());
        try {
            survey.typing()
                    .decide(
                            StoredValues.in(session, delivery.stored()),
                            warning -> survey.notices().add(new Ingested.Notice(files, warning)));
        } catch (NoClue e) {
            throw e.in(files);
        }
    }
}
