package dev.varve.cli;

import dev.varve.Environments;
import dev.varve.Varve;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "env",
        description = "List the environments, or remove one.",
        footer = {"  varve env list", "  varve env drop dev"})
final class EnvCommand extends VarveCommand {
    enum Action {
        LIST,
        DROP
    }

    @Parameters(index = "0", arity = "0..1", paramLabel = "list|drop", description = "Default: list.")
    Action action = Action.LIST;

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The environment to drop.")
    @Nullable
    String name;

    @Option(names = "--allow-loss", description = "Drop it although it has deliveries whose files are gone.")
    boolean allowLoss;

    @Override
    int run(Varve varve, Output output) {
        if ((action == Action.DROP) != (name != null)) {
            throw new UsageError("Write varve env list, or varve env drop NAME.");
        }
        if (name != null) {
            Environments.Info dropped =
                    (allowLoss ? varve.environments().allowingLoss() : varve.environments()).drop(name);
            output.result(dropped, out -> out.println("Dropped the environment " + dropped.name() + "."));
            return 0;
        }
        List<Environments.Info> all = varve.environments().list();
        output.result(all, out -> {
            TextTable lines =
                    new TextTable(1, 2).heading(output.terminal(), List.of("environment", "tables", "bytes", "used"));
            all.forEach(each -> lines.add(
                    each.name(),
                    TextTable.number(each.tables().size()),
                    TextTable.number(each.bytes()),
                    each.used().toString()));
            if (all.isEmpty()) {
                out.println("There is no environment. Make one with varve run --env dev.");
            } else {
                lines.print(out);
            }
        });
        return 0;
    }
}
