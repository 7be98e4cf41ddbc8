package dev.varve.cli;

import dev.varve.Explanation;
import dev.varve.QueryResult;
import dev.varve.Varve;
import dev.varve.WhyRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "why",
        description = "Say why a table's figures have changed, and by how much for each cause. Writes nothing.",
        footer = {
            "  varve why gold.monthly --slice 2011-03 --since board-pack",
            "  varve why gold.monthly --since board-pack --by region -o march.xlsx"
        })
final class WhyCommand extends VarveCommand {
    enum Format {
        TEXT,
        MARKDOWN,
        CSV,
        XLSX
    }

    @Parameters(paramLabel = "TABLE")
    String table = "";

    @Option(
            names = "--slice",
            paramLabel = "D",
            description = "Count only these rows. Default: the slices that existed then.")
    @Nullable
    String slice;

    @Option(names = "--from", paramLabel = "D", description = "The first slice that counts.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "D", description = "The last slice that counts.")
    @Nullable
    String to;

    @Option(
            names = "--since",
            paramLabel = "TAG|TIME|vN",
            description = "The earlier state. Default: just before the last change.")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "TAG|TIME|vN", description = "The later state. Default: now.")
    @Nullable
    String until;

    @Option(
            names = "--measure",
            paramLabel = "SQL",
            description = "An aggregate. May be repeated. Default: the sum of each number, and the rows.")
    List<String> measures = new ArrayList<>();

    @Option(names = "--where", paramLabel = "SQL", description = "Count only the rows that meet this condition.")
    List<String> conditions = new ArrayList<>();

    @Option(names = "--by", paramLabel = "COLUMN", description = "Give one answer for each value of this column.")
    @Nullable
    String by;

    @Option(
            names = "--cause",
            paramLabel = "TABLE",
            description = "List this source's files one by one, however many there are.")
    List<String> opened = new ArrayList<>();

    @Option(names = "--rows", description = "Add the source rows that changed, or the edit as a diff.")
    boolean rows;

    @Option(
            names = "--pending",
            description = "Compare what closed, frozen, pinned or stale slices hold with what a rebuild would give.")
    boolean pending;

    @Mixin
    StoredCode storedCode = new StoredCode();

    @Option(
            names = "--format",
            paramLabel = "text|markdown|csv|xlsx",
            description = "Default: by the extension of FILE, or else text.")
    @Nullable
    Format given;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write the answer to this file.")
    @Nullable
    Path file;

    @Override
    int run(Varve varve, Output output) throws IOException {
        Format format = format();
        RowOutput asTable = new RowOutput();
        asTable.file = file;
        asTable.given = format == Format.XLSX ? RowOutput.Format.XLSX : RowOutput.Format.CSV;
        boolean isTable = format == Format.CSV || format == Format.XLSX;
        if (isTable && rows) {
            throw new UsageError(
                    "A workbook or a CSV file holds only the amounts. For --rows, use text, Markdown or --json.");
        }
        if (isTable || file != null) {
            asTable.check(varve, output);
        }
        Explanation answer = storedCode.in(varve).why(request());
        Document.Format style = format == Format.MARKDOWN ? Document.Format.MARKDOWN : Document.Format.TEXT;
        Consumer<PrintWriter> text = out -> new ExplanationText(new Document(style, out)).print(answer);
        if (isTable) {
            output.progress().clear();
            try (QueryResult steps = varve.rowsOf(answer)) {
                asTable.write(steps, output);
            }
        } else if (file == null) {
            output.result(answer, text);
        } else {
            StringWriter whole = new StringWriter();
            text.accept(new PrintWriter(whole));
            Files.writeString(file, whole.toString());
            output.result(answer, out -> output.terminal().note("Wrote " + file + "."));
        }
        answer.warnings().forEach(output.terminal()::warn);
        return 0;
    }

    private Format format() {
        if (given != null || file == null) {
            return given == null ? Format.TEXT : given;
        }
        return switch (file.toString().toLowerCase(Locale.ROOT).replaceFirst(".*\\.", "")) {
            case "xlsx" -> Format.XLSX;
            case "csv" -> Format.CSV;
            case "md" -> Format.MARKDOWN;
            case "txt" -> Format.TEXT;
            default ->
                throw new UsageError(
                        "Name a file that ends in .xlsx, .csv, .md or .txt, or add --format. For JSON, use --json > FILE.");
        };
    }

    private WhyRequest request() {
        if (slice != null && (from != null || to != null)) {
            throw new UsageError("Give --slice, or --from and --to, but not both.");
        }
        WhyRequest request = WhyRequest.of(table);
        request = slice == null ? request : request.slice(slice);
        request = from == null ? request : request.from(from);
        request = to == null ? request : request.to(to);
        request = since == null ? request : request.since(since);
        request = until == null ? request : request.until(until);
        request = by == null ? request : request.by(by);
        for (String measure : measures) {
            request = request.measure(measure);
        }
        for (String condition : conditions) {
            request = request.where(condition);
        }
        for (String source : opened) {
            request = request.cause(source);
        }
        request = rows ? request.rows() : request;
        return pending ? request.pending() : request;
    }
}
