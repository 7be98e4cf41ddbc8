package dev.varve.cli;

import dev.varve.Varve;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print a script that completes commands and options in bash and zsh.",
        footer = "  varve completion > varve.bash")
final class CompletionCommand extends VarveCommand {
    @Override
    Path folder() {
        return Path.of("");
    }

    @Override
    int run(Varve varve, Output output) {
        String script = picocli.AutoComplete.bash("varve", Main.describe());
        output.result(Map.of("script", script), out -> out.print(script));
        return 0;
    }
}
