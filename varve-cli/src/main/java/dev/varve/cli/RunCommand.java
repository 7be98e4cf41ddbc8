package dev.varve.cli;

import dev.varve.RunRequest;
import dev.varve.Varve;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Load what is new, and build what is stale.",
        footer = {"  varve run", "  varve run +gold.revenue --from 2024-01-01 --to 2024-01-31"})
final class RunCommand extends VarveCommand {
    @Parameters(paramLabel = "SELECTOR", description = RunOptions.SELECTORS)
    List<String> selectors = new ArrayList<>();

    @Mixin
    final RunOptions options = new RunOptions();

    @Option(names = "--watch", description = "Keep running, and build as files arrive. Stop with Ctrl-C.")
    boolean watch;

    /** Recognises {@code run [-p DIR] [--json]}, which is what a scheduler gives. Starting picocli would be a tenth of a small night. */
    static Optional<RunCommand> plain(String... arguments) {
        List<String> rest = new ArrayList<>(List.of(arguments));
        RunCommand command = new RunCommand();
        command.common.json = rest.size() > 1 && rest.get(rest.size() - 1).equals("--json") && rest.remove("--json");
        if (rest.size() == 3 && rest.get(1).equals("-p") && rest.get(2).matches("[\\w./][\\w./ -]*")) {
            command.common.project = Path.of(rest.remove(2));
            rest.remove(1);
        }
        return rest.equals(List.of("run")) ? Optional.of(command) : Optional.empty();
    }

    @Override
    int run(Varve varve, Output output) {
        RunRequest request = options.request(selectors);
        varve.environment()
                .ifPresent(name -> output.terminal()
                        .note("In the environment " + Terminal.plain(name) + ". Production stays as it is."));
        if (!watch) {
            return ReportText.print(varve.run(request), ReportText.Tense.PAST, output);
        }
        Terminal.onInterrupt(output.progress()::stop);
        AtomicBoolean first = new AtomicBoolean(true);
        varve.watch(request, report -> {
            if (first.get() || !report.isIdle()) {
                ReportText.print(report, ReportText.Tense.PAST, output);
            }
            if (first.getAndSet(false)) {
                output.terminal().note("Watching for changes. Stop with Ctrl-C.");
            }
        });
        return 0;
    }
}
