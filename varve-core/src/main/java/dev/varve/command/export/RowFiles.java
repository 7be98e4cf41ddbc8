package dev.varve.command.export;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.RowIterator;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.ExportPattern;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.FormulaGuard;
import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Writes a relation as one file on this machine, as {@code varve sql -o} would. */
public final class RowFiles {
    /** A file that has been written, and its number of rows. */
    public record Written(Path file, long rows) {}

    private RowFiles() {}

    public static Written write(
            Relation rows, ExportPattern.Format format, QueryContext context, ZoneId zone, FormulaGuard guard) {
        if (format == ExportPattern.Format.PARQUET) {
            ParquetOutput written = context.write(rows);
            return new Written(Path.of(written.files().get(0).location().uri()), written.rows());
        }
        Path file = context.scratch().newFile(Words.of(format));
        List<String> names = rows.schema().names();
        try (EngineSession.Rows stream = context.session().stream(rows)) {
            RowIterator values = new RowIterator(() -> Optional.ofNullable(stream.next()));
            return new Written(
                    file,
                    format == ExportPattern.Format.XLSX
                            ? WorkbookFile.write(names, values, zone, file)
                            : writeText(names, values, format == ExportPattern.Format.CSV, guard, file));
        }
    }

    private static long writeText(List<String> names, RowIterator rows, boolean csv, FormulaGuard guard, Path file) {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write(csv ? guard.csv(names) + "\n" : "[");
            long count = 0;
            for (; rows.hasNext(); count++) {
                out.write(
                        csv
                                ? guard.csv(rows.next()) + "\n"
                                : (count == 0 ? "" : ",\n ") + ValueText.json(ValueText.object(names, rows.next())));
            }
            out.write(csv ? "" : "]\n");
            return count;
        } catch (IOException e) {
            throw Failure.cannot("write " + file, e);
        }
    }
}
