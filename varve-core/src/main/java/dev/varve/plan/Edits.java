package dev.varve.plan;

import static java.util.Objects.requireNonNull;

import dev.varve.model.ResolvedModel;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import java.util.Collection;
import java.util.stream.Stream;

/** Tells whether a definition, as it is today, has left its mark on a table. */
public final class Edits {
    private Edits() {}

    /** Returns whether it wrote any of these receipts of the table. */
    public static boolean isApplied(
            TableDefinition definition, TableState state, Collection<Receipt> receipts, Project project) {
        Stream<Receipt> held = receipts.stream().filter(receipt -> !receipt.isDropped());
        if (definition instanceof Source source) {
            String settings = source.withZoned(source.zonedColumns(state)).settingsHash(project.zone());
            return held.anyMatch(receipt -> !receipt.hasOtherSettingsThan(settings));
        }
        if (!(definition instanceof Model model) || model.isView()) {
            return false;
        }
        String recipe = ResolvedModel.of(project, model).recipe().undatedHash();
        return held.flatMap(receipt -> receipt.recipe().stream())
                .distinct()
                .anyMatch(hash ->
                        requireNonNull(state.recipes().get(hash)).undatedHash().equals(recipe));
    }
}
