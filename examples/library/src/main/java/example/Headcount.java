package example;

import dev.varve.QueryResult;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Varve;
import java.nio.file.Path;

/** Brings a table of the hr example up to date, and prints its latest rows. */
public final class Headcount {
    private Headcount() {}

    /** @param arguments the project's folder */
    public static void main(String[] arguments) {
        try (Varve varve = Varve.open(Path.of(arguments[0]))) {
            RunReport report = varve.run(RunRequest.select("+gold.headcount"));
            if (!report.succeeded()) {
                throw new IllegalStateException(report.failed().toString());
            }
            try (QueryResult rows =
                    varve.sql(SqlRequest.of("from gold.headcount order by all").asOf("latest"))) {
                rows.forEach(System.out::println);
            }
        }
    }
}
