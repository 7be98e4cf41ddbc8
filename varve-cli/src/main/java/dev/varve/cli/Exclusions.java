package dev.varve.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The option of every command that takes selectors. */
final class Exclusions {
    @Option(
            names = "--exclude",
            paramLabel = "SELECTOR",
            description = "Leave out what this selects. It may be given several times.")
    List<String> excluded = new ArrayList<>();

    List<String> from(List<String> selectors) {
        return Stream.concat(selectors.stream(), excluded.stream().map(selector -> "!" + selector))
                .toList();
    }
}
