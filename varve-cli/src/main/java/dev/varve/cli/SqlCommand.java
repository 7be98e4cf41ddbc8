package dev.varve.cli;

import dev.varve.QueryResult;
import dev.varve.SqlRequest;
import dev.varve.Varve;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description = "Query the stored tables, or change a free one.",
        footer = {
            "  varve sql \"select * from silver.staff\" --as-of 2020-06-25",
            "  varve sql \"select * from gold.revenue\" -o revenue.csv"
        })
final class SqlCommand extends VarveCommand {
    @Parameters(paramLabel = "QUERY", description = "One query or statement, in DuckDB's dialect.")
    String query = "";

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
        SqlRequest request =
                asOf == null ? SqlRequest.of(query) : SqlRequest.of(query).asOf(asOf);
        for (String moment : moments) {
            request = request.at(moment);
        }
        rows.check(output);
        try (QueryResult result = varve.sql(request)) {
            rows.write(result, output);
        }
        return 0;
    }
}
