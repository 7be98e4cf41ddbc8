package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import dev.varve.Slices;
import dev.varve.Upkeep;
import dev.varve.Varve;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tag",
        description = "Name the present version of every table, and protect it from vacuum.",
        footer = {"  varve tag june-close", "  varve tag --delete june-close"})
final class TagCommand extends VarveCommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "Such as june-close.")
    @Nullable
    String name;

    @Option(names = "--list", description = "List the tags.")
    boolean list;

    @Option(names = "--delete", paramLabel = "NAME", description = "Delete this tag.")
    @Nullable
    String doomed;

    @Override
    int run(Varve varve, Output output) {
        if (Stream.of(name != null, list, doomed != null).filter(given -> given).count() != 1) {
            throw new UsageError("Give a name, or --list, or --delete and a name.");
        }
        if (list) {
            List<Upkeep.Tag> tags = varve.upkeep().tags();
            output.result(tags, out -> {
                TextTable lines = new TextTable(2).heading(output.terminal(), List.of("tag", "created", "tables"));
                tags.forEach(tag -> lines.add(
                        tag.name(),
                        tag.created().toString(),
                        TextTable.number(tag.versions().size())));
                lines.print(out);
            });
        } else {
            Upkeep.Tag tag =
                    name != null ? varve.upkeep().tag(name) : varve.upkeep().deleteTag(requireNonNull(doomed));
            output.result(
                    tag,
                    out -> out.println(
                            name != null
                                    ? "Tagged %s as %s."
                                            .formatted(
                                                    TextTable.count(
                                                            tag.versions().size(), "table"),
                                                    tag.name())
                                    : "Deleted the tag " + tag.name() + "."));
            if (name != null) {
                tag.stale()
                        .forEach((table, slices) ->
                                output.terminal().warn("The tag names stale rows of " + describe(table, slices) + "."));
                tag.blocked()
                        .forEach((table, slices) -> output.terminal()
                                .warn("The tag names blocked rows of " + describe(table, slices) + "."));
            }
        }
        return 0;
    }

    private static String describe(String table, List<String> slices) {
        return slices.equals(List.of("all")) ? table : table + " " + Slices.fold(slices);
    }
}
