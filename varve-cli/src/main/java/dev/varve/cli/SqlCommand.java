package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.QueryResult;
import dev.varve.SqlRequest;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.shared.sql.SqlText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description = "Query the stored tables, or change a free one. Without a query, open a shell.",
        footer = {
            "  varve sql \"select * from silver.staff\" --as-of 2020-06-25",
            "  varve sql \"select * from gold.revenue\" -o revenue.xlsx"
        })
final class SqlCommand extends VarveCommand {
    @Parameters(
            paramLabel = "QUERY",
            arity = "0..1",
            description = "One query or statement, in DuckDB's dialect. Default: those that standard input has.")
    @Nullable
    String query;

    @Option(names = "--as-of", paramLabel = "SLICE|latest", description = "Read the tables as a snapshot model would.")
    @Nullable
    String asOf;

    @Option(
            names = "--at",
            paramLabel = "TIME|TAG|TABLE=VERSION",
            description = "Read the tables as they were then. May be repeated.")
    List<String> moments = new ArrayList<>();

    @Mixin
    final RowOutput rows = new RowOutput();

    @Override
    int run(Varve varve, Output output) throws IOException {
        rows.check(varve, output);
        if (query == null && Terminal.hasKeyboard()) {
            if (rows.file != null) {
                throw new UsageError("-o needs a query. Give one, or leave -o out for the shell.");
            }
            try (org.jline.terminal.Terminal screen = TerminalBuilder.builder()
                    .system(true)
                    .dumb(true)
                    .encoding(UTF_8)
                    .build()) {
                new SqlShell(varve, screen, output, this::request, rows).run(SqlShell.historyFile(System.getenv()));
            }
            return 0;
        }
        List<String> statements = query == null ? script(output) : List.of(query);
        for (int i = 0; i < statements.size(); i++) {
            try (QueryResult result = varve.sql(request(statements.get(i)))) {
                rows.write(result, output);
            } catch (VarveException e) {
                if (statements.size() > 1) {
                    output.terminal()
                            .note("The script stops at statement %s of %s.".formatted(i + 1, statements.size()));
                }
                throw e;
            }
        }
        return 0;
    }

    private List<String> script(Output output) throws IOException {
        String text = IOUtils.toString(
                BOMInputStream.builder().setInputStream(System.in).get(), UTF_8);
        if (text.indexOf('\uFFFD') >= 0 || text.indexOf(0) >= 0) {
            throw new UsageError("Standard input is not text in UTF-8. Save the script as that.");
        }
        List<String> statements =
                SqlText.statements(text).stream().map(SqlText::text).toList();
        if (statements.isEmpty()) {
            throw new UsageError(
                    "There is no query. Give one as QUERY or on standard input. At a terminal, varve sql opens a shell.");
        }
        if (statements.size() > 1 && (rows.file != null || output.form() == Output.Form.JSON)) {
            throw new UsageError("-o and --json take one query, and standard input has " + statements.size() + ".");
        }
        return statements;
    }

    private SqlRequest request(String text) {
        SqlRequest request =
                asOf == null ? SqlRequest.of(text) : SqlRequest.of(text).asOf(asOf);
        for (String moment : moments) {
            request = request.at(moment);
        }
        return request;
    }
}
