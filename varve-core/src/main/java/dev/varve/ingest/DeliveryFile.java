package dev.varve.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.EngineSession;
import dev.varve.error.Failure;
import dev.varve.ingest.format.Cursor;
import dev.varve.ingest.format.FileNotes;
import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.format.Formats;
import dev.varve.ingest.format.RowFile;
import dev.varve.ingest.format.TableColumns;
import dev.varve.ingest.records.DebeziumFile;
import dev.varve.ingest.records.TopicFile;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.time.Slice;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One file of a delivery, with the errors that name it. */
record DeliveryFile(String path, long size, RowFile content, FileNotes notes) {
    static DeliveryFile open(String path, Formats.Request request, EngineSession session) {
        return reading(
                path,
                () -> new DeliveryFile(path, Files.size(request.file()), content(request, session), request.notes()));
    }

    /** What is known of all files of a delivery before one is opened. */
    record Opener(Source source, Slice slice, TableColumns known, Formats.EncodingScan encodingScan) {
        DeliveryFile open(String path, Path file, FileNotes notes, EmbeddedSession session) {
            if (source.intake().columns().stream().anyMatch(DeclaredColumn::isZoneless)) {
                session.keepZonelessTimes();
            }
            return DeliveryFile.open(
                    path, new Formats.Request(file, source, slice, known, encodingScan, notes), session);
        }
    }

    private static RowFile content(Formats.Request request, EngineSession session) throws IOException {
        if (request.source().readsTopic()) {
            return new TopicFile(request);
        }
        return request.source().is(IntakeSettings.Format.DEBEZIUM)
                ? DebeziumFile.open(request)
                : Formats.open(request, session);
    }

    /** Something that is done with a file, and may find it unreadable. */
    interface Action<T> {
        T run() throws IOException;
    }

    /** Takes one record, and says whether to go on. */
    interface Visitor {
        boolean visit(FileRow row) throws IOException;
    }

    /** The file's bytes are not in the encoding that its start suggested. */
    static final class Undecodable extends Failure {
        Undecodable(String path, Throwable cause) {
            super(
                    path
                            + ": some of its bytes do not fit the encoding of the rest. Deliver it again in one encoding, or set encoding.",
                    cause);
        }
    }

    static <T> T reading(String path, Action<T> action) {
        try {
            return action.run();
        } catch (CharacterCodingException e) {
            throw new Undecodable(path, e);
        } catch (FileSystemException e) {
            throw Failure.cannot("read " + path, e);
        } catch (IOException e) {
            throw new Failure(
                    path + ": " + requireNonNullElse(e.getMessage(), "it is cut off. Deliver it again") + ".", e);
        }
    }

    /** Returns whether the visitor saw all of the file. */
    boolean visit(Visitor visitor) {
        return visit(content::rows, visitor);
    }

    /** Visits just these records, of a file that the engine has read. */
    void visit(List<Long> numbers, Visitor visitor) {
        visit(() -> content.rows(numbers), visitor);
    }

    private boolean visit(Action<Cursor<FileRow>> records, Visitor visitor) {
        return reading(path, () -> {
            try (Cursor<FileRow> rows = records.run()) {
                for (FileRow row = rows.next(); row != null; row = rows.next()) {
                    if (!visitor.visit(row)) {
                        return false;
                    }
                }
                return true;
            }
        });
    }
}
