package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The entry point. */
@Command(
        name = "varve",
        description = "make for a Delta lakehouse: loads what is new, and builds what is stale.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        usageHelpAutoWidth = true,
        footer = "%nExit 0: done. 1: data, a query or a service failed. 2: the command line or the project is wrong.")
public final class Main {
    static final int FAILED = 1;
    static final int WRONG = 2;

    /** What people type out of habit from dbt, and what to type instead. */
    private static final Map<String, String> HABITS = Map.of(
            "--select",
            "Name the tables without an option, as in varve run +gold.revenue.",
            "-s",
            "Name the tables without an option, as in varve run +gold.revenue.",
            "--full-refresh",
            "Use --force. An edit needs no option, since varve run rebuilds what it has made stale.",
            "--target",
            "Use --env NAME to work beside production.",
            "--dry-run",
            "varve plan says what varve run would do.",
            "compile",
            "varve check binds every query, and varve show computes one.",
            "build",
            "varve run loads, builds and checks.",
            "seed",
            "varve run loads the files of every source.");

    private static final List<Class<? extends VarveCommand>> COMMANDS = List.of(
            InitCommand.class,
            ImportCommand.class,
            RunCommand.class,
            PlanCommand.class,
            CheckCommand.class,
            ShowCommand.class,
            TestCommand.class,
            PromoteCommand.class,
            EnvCommand.class,
            SqlCommand.class,
            LoadCommand.class,
            StatusCommand.class,
            DescribeCommand.class,
            HistoryCommand.class,
            LineageCommand.class,
            WhyCommand.class,
            RestatedCommand.class,
            DiffCommand.class,
            ChangesCommand.class,
            ReproduceCommand.class,
            VerifyCommand.class,
            RestoreCommand.class,
            TagCommand.class,
            CloseCommand.class,
            ReopenCommand.class,
            OptimizeCommand.class,
            VacuumCommand.class,
            EraseCommand.class,
            PublishCommand.class,
            ServeCommand.class,
            CompletionCommand.class);

    @Mixin
    private final CommonOptions common = new CommonOptions();

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "varve " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)")
            };
        }
    }

    private Main() {}

    public static void main(String[] arguments) {
        Terminal.runProcess(terminal -> run(terminal, arguments));
    }

    /** The whole command line. */
    static CommandLine describe() {
        CommandLine line = new CommandLine(new Main());
        COMMANDS.forEach(line::addSubcommand);
        return line;
    }

    /** Runs one command line, and returns its exit code. */
    static int run(Terminal terminal, String... arguments) {
        int code = RunCommand.plain(arguments)
                .map(command -> command.execute(terminal, new CommonOptions()))
                .orElseGet(() -> parseAndRun(terminal, arguments));
        terminal.err().flush();
        return terminal.out().checkError() && code == 0 ? FAILED : code;
    }

    private static int parseAndRun(Terminal terminal, String... arguments) {
        Main main = new Main();
        CommandLine line = new CommandLine(main);
        // Describing a command to picocli takes time, so only the one that is named is described.
        List<Class<? extends VarveCommand>> named = COMMANDS.stream()
                .filter(type -> arguments.length > 0
                        && type.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
        line.setOut(terminal.out())
                .setErr(terminal.err())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setUnmatchedOptionsAllowedAsOptionParameters(false);
        line.setParameterExceptionHandler((problem, given) -> {
            terminal.error(String.valueOf(problem.getMessage()));
            if (problem instanceof CommandLine.UnmatchedArgumentException unmatched) {
                unmatched.getUnmatched().stream()
                        .map(HABITS::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .ifPresentOrElse(terminal.err()::println, () -> unmatched.printSuggestions(terminal.err()));
            }
            terminal.err()
                    .println("See " + problem.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
            return WRONG;
        });
        line.setExecutionStrategy(parsed -> {
            if (CommandLine.printHelpIfRequested(parsed)) {
                return 0;
            }
            if (parsed.hasSubcommand()) {
                return ((VarveCommand) parsed.subcommand().commandSpec().userObject()).execute(terminal, main.common);
            }
            line.usage(terminal.err());
            return WRONG;
        });
        return line.execute(arguments);
    }
}
