package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;

import dev.varve.Varve;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Write a working project.",
        footer = {"  varve init my-project", "  varve init my-project --from ~/exports"})
final class InitCommand extends VarveCommand {
    @Parameters(paramLabel = "DIR", arity = "0..1", description = "Where to write it. Default: here.")
    @Nullable
    Path target;

    @Option(
            names = "--from",
            paramLabel = "FOLDER",
            description = "Make a source of each family of files in this folder.")
    @Nullable
    Path exports;

    @Override
    Path folder() {
        return requireNonNullElse(target, requireNonNullElse(common.project, Path.of(".")));
    }

    @Override
    int run(Varve varve, Output output) {
        List<String> files = (exports == null ? varve.init() : varve.initFrom(exports))
                .stream().map(Path::toString).toList();
        output.result(Map.of("files", files), out -> {
            files.forEach(file -> out.println("wrote " + file));
            out.println("Next: varve run" + (folder().equals(Path.of(".")) ? "" : " -p " + folder()));
        });
        return 0;
    }
}
