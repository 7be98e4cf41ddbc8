package dev.varve.cli;

import dev.varve.InvalidRequestException;
import dev.varve.Upkeep;
import dev.varve.Varve;
import dev.varve.VarveException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What all commands share: finding the project, and turning an error into a message and an exit code. */
@Command(sortOptions = false, footerHeading = "%nFor example:%n")
abstract class VarveCommand {
    @Mixin
    final CommonOptions common = new CommonOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** Runs the command, and returns its exit code. */
    abstract int run(Varve varve, Output output) throws IOException;

    /** The project's folder. */
    Path folder() {
        return Optional.ofNullable(common.project)
                .or(() -> Varve.find(Path.of("")))
                .orElseThrow(
                        () -> new UsageError(
                                "There is no varve.yaml here or in a folder above. Name a project with -p, or start one with varve init."));
    }

    final int execute(Terminal terminal, CommonOptions outer) {
        common.inherit(outer);
        Output output = new Output(terminal, common.json ? Output.Form.JSON : Output.Form.TEXT);
        try (Varve varve = Varve.open(folder())) {
            try {
                output.progress()
                        .introduce(
                                "varve "
                                        + getClass()
                                                .getAnnotation(Command.class)
                                                .name(),
                                Optional.ofNullable(common.longestWait).map(VarveCommand::span));
                return run(
                        (common.environment == null ? varve : varve.in(common.environment))
                                .reportingTo(output.progress()),
                        output);
            } finally {
                output.progress().clear();
            }
        } catch (InvalidRequestException | UsageError e) {
            return fail(output, String.valueOf(e.getMessage()), e, Main.WRONG);
        } catch (VarveException e) {
            return fail(output, String.valueOf(e.getMessage()), e, Main.FAILED);
        } catch (IOException e) {
            return fail(
                    output,
                    "Cannot write the result: "
                            + (e instanceof NoSuchFileException
                                    ? "its folder does not exist"
                                    : e instanceof AccessDeniedException ? "no permission" : e.getMessage())
                            + ".",
                    e,
                    Main.FAILED);
        } catch (OutOfMemoryError e) {
            return fail(
                    output,
                    "Java ran out of memory. Give it more, as with VARVE_JAVA_OPTS=-Xmx4g, or run with fewer --jobs.",
                    e,
                    Main.FAILED);
        } catch (RuntimeException | StackOverflowError e) {
            return fail(
                    output,
                    "Varve met an error of its own: " + e
                            + ". Every table is whole. Please report it, with what --debug prints.",
                    e,
                    Main.FAILED);
        }
    }

    private static Duration span(String text) {
        return text.equals("0") ? Duration.ZERO : Upkeep.duration(text);
    }

    private int fail(Output output, String message, Throwable cause, int code) {
        output.terminal().error(message);
        if (common.debug) {
            cause.printStackTrace(output.terminal().err());
        }
        output.result(Map.of("error", message), out -> {});
        return code;
    }
}
