package dev.varve.cli;

import dev.varve.Upkeep;
import dev.varve.Varve;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "erase",
        description =
                "Remove rows from a source, from all that was built from it, and from history. It cannot be undone.",
        footer = "  varve erase bronze.users email=user@example.org --dry-run")
final class EraseCommand extends VarveCommand {
    @Parameters(index = "0", paramLabel = "SOURCE", description = "Such as bronze.users.")
    String source = "";

    @Parameters(
            index = "1",
            paramLabel = "COLUMN=VALUE",
            description = "The rows to erase. Every other row of their keys goes too.")
    String condition = "";

    @Option(names = "--dry-run", description = "Only say what would be erased.")
    boolean dryRun;

    @Option(
            names = "--by-value",
            description = "Erase only the rows that have the value, and not the other rows of their keys.")
    boolean byValue;

    @Option(names = "--by-key", description = "Erase all rows of their keys, however many other values those have had.")
    boolean byKey;

    @Option(
            names = "--allow-loss",
            description = "Build a frozen or pinned slice from today's inputs where those of its receipt are gone.")
    boolean allowLoss;

    @Mixin
    StoredCode storedCode = new StoredCode();

    @Override
    int run(Varve varve, Output output) {
        int equals = condition.indexOf('=');
        if (equals < 1 || equals == condition.length() - 1) {
            throw new UsageError("Name the rows as COLUMN=VALUE, such as email=ann@example.org.");
        }
        Upkeep upkeep = storedCode.in(varve).upkeep();
        Upkeep.Erased erased = erase(
                allowLoss ? upkeep.allowingLoss() : upkeep,
                condition.substring(0, equals),
                condition.substring(equals + 1));
        output.result(erased, out -> {
            out.println("%s %s of %s, and %s the value out of later loads."
                    .formatted(
                            dryRun ? "Would erase" : "Erased",
                            TextTable.count(erased.rows(), "row"),
                            source,
                            dryRun ? "keep" : "will keep"));
            if (!erased.otherValues().isEmpty()) {
                out.println("Their keys have had these other values, whose rows go too: "
                        + Terminal.plain(String.join(", ", erased.otherValues())));
            }
            if (!erased.tables().isEmpty()) {
                out.println((dryRun ? "These would lose their history: " : "These have lost their history: ")
                        + String.join(", ", erased.tables()));
            }
            if (!erased.tags().isEmpty()) {
                out.println("These tags can then no longer reach them: " + String.join(", ", erased.tags()));
            }
            if (!erased.published().isEmpty()) {
                out.println("These copies hold the rows until the next varve publish: "
                        + String.join(", ", erased.published()));
            }
            if (!erased.exportedFiles().isEmpty()) {
                out.println(
                        "These exported files may hold the rows. varve publish writes anew those that a target still names and that still have a slice. Delete the others:");
            }
            erased.exportedFiles().forEach(file -> out.println("  " + Terminal.plain(file)));
            if (!erased.landingFiles().isEmpty()) {
                out.println("These still hold the rows, and are left for you to deal with:");
            }
            erased.landingFiles().forEach(file -> out.println("  " + Terminal.plain(file)));
        });
        return ReportText.problems(erased.report().warnings(), erased.report().failed(), output.terminal());
    }

    private Upkeep.Erased erase(Upkeep upkeep, String column, String value) {
        if (byValue && byKey) {
            throw new UsageError("Give --by-value or --by-key, but not both.");
        }
        Upkeep.Mode mode = dryRun ? Upkeep.Mode.DRY_RUN : Upkeep.Mode.CARRY_OUT;
        return byValue || byKey
                ? upkeep.erase(source, column, value, byKey ? Upkeep.Reach.BY_KEY : Upkeep.Reach.BY_VALUE, mode)
                : upkeep.erase(source, column, value, mode);
    }
}
