package dev.varve.cli;

import dev.varve.QueryResult;
import dev.varve.ShowRequest;
import dev.varve.Varve;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Compute a slice from today's query and the stored inputs. Writes nothing.",
        footer = {
            "  varve show gold.revenue --slice 2020-06-25",
            "  varve show silver.orders --unmet \"known customer\""
        })
final class ShowCommand extends VarveCommand {
    @Parameters(paramLabel = "MODEL", description = "Such as silver.staff.")
    String model = "";

    @Option(names = "--slice", paramLabel = "SLICE", description = "Default: the newest.")
    @Nullable
    String slice;

    @Option(names = "--limit", paramLabel = "N", description = "Print no more than this many rows.")
    @Nullable
    Long limit;

    @Option(names = "--unmet", paramLabel = "NAME", description = "Print the rows that fail this expectation.")
    @Nullable
    String unmet;

    @Option(names = "--date", paramLabel = "DAY", description = "The value of $today. Default: today.")
    @Nullable
    String date;

    @Mixin
    final RowOutput rows = new RowOutput();

    @Override
    int run(Varve varve, Output output) throws IOException {
        ShowRequest request = ShowRequest.of(model);
        request = slice == null ? request : request.slice(slice);
        request = limit == null ? request : request.limit(limit);
        request = unmet == null ? request : request.unmet(unmet);
        request = date == null ? request : request.date(RunOptions.day(date));
        rows.check(varve, output);
        try (QueryResult result = varve.show(request)) {
            rows.write(result, output);
        }
        return 0;
    }
}
