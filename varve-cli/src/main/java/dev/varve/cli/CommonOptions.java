package dev.varve.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command. They may stand before the command's name or after it. */
final class CommonOptions {
    @Option(
            names = {"-p", "--project"},
            paramLabel = "DIR",
            description = "The project. Default: the nearest varve.yaml upwards.")
    @Nullable
    Path project;

    @Option(
            names = "--env",
            paramLabel = "NAME",
            description = "Work in this environment, beside production. Default: VARVE_ENV.")
    @Nullable
    String environment;

    @Option(
            names = "--wait",
            paramLabel = "SPAN",
            description = "Give up waiting for another command after this long, such as 10m. Default: never.")
    @Nullable
    String longestWait;

    @Option(names = "--json", description = "Print the result as one JSON value.")
    boolean json;

    @Option(names = "--debug", description = "Print a stack trace with an error.")
    boolean debug;

    void inherit(CommonOptions outer) {
        project = project == null ? outer.project : project;
        environment = environment == null ? outer.environment : environment;
        longestWait = longestWait == null ? outer.longestWait : longestWait;
        json |= outer.json;
        debug |= outer.debug;
    }
}
