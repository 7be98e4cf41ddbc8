package dev.varve.pipeline.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.format.Cursor;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.pipeline.ingest.format.PathColumns;
import dev.varve.pipeline.ingest.format.RowFile;
import dev.varve.pipeline.ingest.format.ZipMembers;
import dev.varve.pipeline.ingest.records.DebeziumFile;
import dev.varve.pipeline.ingest.records.TopicFile;
import dev.varve.project.Archives;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.FilePattern;
import dev.varve.project.Source;
import dev.varve.project.SourceFormat;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableColumns;
import dev.varve.shared.time.Slice;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One file of a delivery, with the errors that name it. */
record DeliveryFile(String path, long size, RowFile content, FileNotes notes) {
    /**
     * What is known of all files of a delivery before one is opened.
     *
     * @param locations of the files that lie elsewhere than their paths say
     */
    record Opener(Source source, Slice slice, TableColumns known, Map<String, String> locations) {
        /**
         * Opens a landing file, or each member of an archive.
         *
         * @param notes by the path that the rows are to have
         * @param scratch where members stay while they are read
         */
        List<DeliveryFile> open(
                String path, Path file, Function<String, FileNotes> notes, EngineSession session, Scratch scratch) {
            if (session instanceof EmbeddedSession embedded
                    && source.intake().columns().stream().anyMatch(DeclaredColumn::isZoneless)) {
                embedded.keepZonelessTimes();
            }
            List<String> values = source.landing().files().values(locations.getOrDefault(path, path));
            if (!Archives.isArchive(path)) {
                return List.of(open(
                        path,
                        new Formats.Request(
                                file, String.valueOf(file.getFileName()), source, slice, known, notes.apply(path)),
                        values,
                        session));
            }
            List<DeliveryFile> files = new ArrayList<>();
            List<RepeatedExports.File> exports = new ArrayList<>();
            for (ZipMembers.Member member : reading(path, () -> ZipMembers.unpack(file, source.intake(), scratch))) {
                String own = Archives.member(path, member.name());
                DeliveryFile opened = open(
                        own,
                        new Formats.Request(
                                member.file(),
                                FilePattern.nameOf(member.name()),
                                source,
                                slice,
                                known,
                                notes.apply(own)),
                        values,
                        session);
                files.add(opened);
                exports.add(new RepeatedExports.File(own, member.checksum(), () -> !opened.visit(any -> false)));
            }
            RepeatedExports.refuse(source, exports, "members");
            return files;
        }

        private DeliveryFile open(String path, Formats.Request request, List<String> values, EngineSession session) {
            return reading(path, () -> {
                RowFile content = content(request, session);
                return new DeliveryFile(
                        path,
                        Files.size(request.file()),
                        values.isEmpty()
                                ? content
                                : new PathColumns(
                                        content, source.landing().files().columns(), values),
                        request.notes());
            });
        }
    }

    private static RowFile content(Formats.Request request, EngineSession session) throws IOException {
        if (request.source().readsTopic()) {
            return new TopicFile(request);
        }
        return request.source().is(SourceFormat.DEBEZIUM) ? DebeziumFile.open(request) : Formats.open(request, session);
    }

    /** Something that is done with a file, and may find it unreadable. */
    interface Action<T> {
        T run() throws IOException;
    }

    /** Takes one record, and says whether to go on. */
    interface Visitor {
        boolean visit(FileRow row) throws IOException;
    }

    static <T> T reading(String path, Action<T> action) {
        try {
            return action.run();
        } catch (CharacterCodingException e) {
            throw new Failure(
                    path
                            + ": some of its bytes do not fit the encoding of the rest. Deliver it again in one encoding, or set encoding.",
                    e);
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
