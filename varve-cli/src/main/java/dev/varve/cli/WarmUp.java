package dev.varve.cli;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Goes through an ordinary day's commands in a throw-away project, so that the launcher can archive the classes that they load. */
public final class WarmUp {
    /** Enough commits for a checkpoint. */
    private static final int DAYS = 12;

    private WarmUp() {}

    /** @param arguments an empty folder */
    public static void main(String[] arguments) throws IOException {
        Path project = Path.of(arguments[0]);
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Terminal terminal = new Terminal(nowhere, nowhere, false);
        Consumer<String> run = line -> Main.run(
                terminal,
                Stream.concat(Stream.of(line.split(";", -1)), Stream.of("-p", project.toString()))
                        .toArray(String[]::new));
        run.accept("init");
        for (int day = 0; day < DAYS; day++) {
            Files.writeString(
                    project.resolve(
                            "landing/customers_" + LocalDate.of(2024, 3, 3).plusDays(day) + ".csv"),
                    IntStream.range(0, day == 0 ? 2_000 : 2)
                            .mapToObj(id -> id + ",a,DE,1.5,2024-03-01\n")
                            .collect(joining("", "Customer ID,Company,Country,Share,Since\n", "")));
            run.accept(day % 2 == 0 ? "run" : "run;--json");
        }
        Stream.of(
                        "run",
                        "run",
                        "plan",
                        "check",
                        "test",
                        "status",
                        "sql;from silver.customers",
                        "sql;from silver.customers;--json",
                        "describe;silver.customers",
                        "history;silver.customers;--json",
                        "lineage;silver.customers",
                        "sql;create table t as select 1 as a",
                        "--help")
                .forEach(run);
    }
}
