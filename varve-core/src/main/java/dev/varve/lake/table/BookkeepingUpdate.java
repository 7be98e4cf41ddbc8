package dev.varve.lake.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.ClosedPeriod;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Changes what Varve keeps in a table besides its rows: receipts, recipes, settings, and what is known of its columns. */
public final class BookkeepingUpdate {
    private final TableSnapshot base;
    private final long version;
    private final Map<String, String> domains;

    /** @param version the one that receipts get which have none yet */
    BookkeepingUpdate(TableSnapshot base, long version) {
        this.base = base;
        this.version = version;
        this.domains = new LinkedHashMap<>(base.bookkeeping());
    }

    Map<String, String> domains() {
        return domains;
    }

    /** Goes back to the bookkeeping of an older version. Erasures stay in force, and what is closed or open stays so. */
    void restore(TableSnapshot older) {
        domains.keySet().retainAll(List.of(DomainMetadata.ERASURES, DomainMetadata.ANCESTORS, DomainMetadata.RENAMES));
        older.bookkeeping().forEach(domains::putIfAbsent);
        close(base.state().closed());
    }

    /** @param period empty if all is open */
    public BookkeepingUpdate close(Optional<ClosedPeriod> period) {
        return setDomain(DomainMetadata.CLOSED, period.map(DomainMetadata::write));
    }

    /** Sets or removes a domain that this class has no other method for. */
    public BookkeepingUpdate setDomain(String domain, Optional<ObjectNode> fields) {
        domains.compute(
                domain,
                (any, old) -> fields.map(
                                json -> StoredFormat.envelope().setAll(json).toString())
                        .orElse(null));
        return this;
    }

    public BookkeepingUpdate put(Receipt receipt) {
        ReceiptPages.put(domains, receipt.committedAt(version));
        return this;
    }

    public BookkeepingUpdate removeReceipt(Slice slice) {
        ReceiptPages.remove(domains, slice);
        return this;
    }

    /** A recipe that is stored already keeps its text. */
    public BookkeepingUpdate addRecipe(Recipe recipe) {
        Recipe stored = base.state().recipes().getOrDefault(recipe.hash(), recipe);
        domains.put(
                DomainMetadata.RECIPE + recipe.hash(),
                DomainMetadata.write(new Recipe(recipe.hash(), stored.parts(), recipe.details())));
        return this;
    }

    /** Leaves the table with just the recipes of these hashes. */
    public BookkeepingUpdate keepRecipes(Set<String> hashes) {
        domains.keySet()
                .removeIf(domain -> domain.startsWith(DomainMetadata.RECIPE)
                        && !hashes.contains(domain.substring(DomainMetadata.RECIPE.length())));
        return this;
    }

    public BookkeepingUpdate settleColumns(List<SettledColumn> settled) {
        domains.put(
                DomainMetadata.COLUMNS,
                StoredFormat.envelope()
                        .set("settled", SettledColumnsJson.write(settled))
                        .toString());
        return this;
    }

    /** Adds to the tables that any version of this one was built from. */
    public BookkeepingUpdate descendFrom(Collection<TableName> tables) {
        if (!tables.isEmpty()) {
            domains.put(
                    DomainMetadata.ANCESTORS,
                    DomainMetadata.ancestors(Stream.concat(base.ancestors().stream(), tables.stream())));
        }
        return this;
    }

    /** Says how far a feed has been read. */
    public BookkeepingUpdate advance(JsonNode position) {
        domains.put(
                DomainMetadata.POSITION,
                StoredFormat.envelope().set("position", position).toString());
        return this;
    }

    public BookkeepingUpdate recordErasures(JsonNode erasures) {
        domains.put(
                DomainMetadata.ERASURES,
                StoredFormat.envelope().set("erased", erasures).toString());
        return this;
    }

    /** Forgets what was loaded into a free table whose rows are all replaced. Its files may then be loaded again, and its columns are no longer inferred. */
    public BookkeepingUpdate forgetLoads() {
        domains.remove(DomainMetadata.COLUMNS);
        return removeReceipt(Slice.WHOLE);
    }

    /** Marks the table as a source's or a model's, and makes all of its readers stale. */
    public BookkeepingUpdate newGeneration() {
        domains.put(
                DomainMetadata.GENERATION,
                StoredFormat.envelope().put("id", Digest.randomId()).toString());
        return this;
    }

    /**
     * Notes how the columns differ from the stored ones, which makes only their users stale.
     *
     * @param changed those whose stored values are converted or lost
     * @param gained a query that has not changed may now mean one of these
     */
    public BookkeepingUpdate noteColumns(Collection<String> changed, Collection<String> gained, boolean reordered) {
        if (!changed.isEmpty() || !gained.isEmpty() || reordered) {
            TableState before = base.state();
            String fresh = Digest.randomId();
            String generation = changed.isEmpty() ? before.generation() : fresh;
            ObjectNode json = StoredFormat.envelope().put("id", generation);
            Stream.concat(before.addedColumns().stream(), gained.stream())
                    .distinct()
                    .sorted()
                    .forEach(json.putArray("added")::add);
            DomainMetadata.write(
                    before.typeIds()
                            .changing(changed, fresh)
                            .changing(reordered ? List.of(ColumnIds.COLUMN_ORDER) : List.of(), fresh),
                    generation,
                    json);
            domains.put(DomainMetadata.GENERATION, json.toString());
        }
        return this;
    }

    /** Takes the ids that a copy of this table has for its column types, so that what was built on the copy holds here too. */
    public BookkeepingUpdate takeTypeIdsOf(TableSnapshot copy) {
        domains.put(DomainMetadata.GENERATION, requireNonNull(copy.domains().get(DomainMetadata.GENERATION)));
        return this;
    }

    /** Notes renames that the older versions are to follow too. */
    public BookkeepingUpdate noteRenames(List<Rename> renames) {
        domains.put(DomainMetadata.RENAMES, Rename.write(base, renames));
        return this;
    }

    /** Notes that a stored column has been given a new name. */
    public BookkeepingUpdate noteRenamedColumn(String from, String to) {
        ObjectNode json = (ObjectNode) Json.parse(domains.getOrDefault(
                DomainMetadata.RENAMES, StoredFormat.envelope().toString()));
        json.withObjectProperty("columns").put(from, to);
        domains.put(DomainMetadata.RENAMES, json.toString());
        return this;
    }

    public BookkeepingUpdate recordSettings(AppliedSettings settings) {
        if (settings.equals(AppliedSettings.NONE)) {
            domains.remove(DomainMetadata.SETTINGS);
        } else {
            domains.put(DomainMetadata.SETTINGS, DomainMetadata.write(settings));
        }
        return this;
    }
}
