package dev.varve.lake.table;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.parquet.Scan;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.NotationHistory;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** One version of a table. Version -1 is a table that does not exist. */
public final class TableSnapshot {
    private final TableName name;
    private final long version;
    private final Identity identity;
    private final TableMetadata metadata;
    private final Map<String, DataFile> files;
    private final Map<String, String> domains;
    private final Map<String, String> bookkeeping;
    private final Map<String, List<DataFile>> filesBySlice = new HashMap<>();
    private final TableState state;
    private final Optional<TableSnapshot> logged;
    private int receiptsParsed;

    /**
     * The parts of the metadata that Varve's commits keep, unless they upgrade the protocol.
     *
     * @param physical how the files spell the columns, if not as the schema does
     * @param name the one that another tool has given the table, or empty
     * @param schemaString the schema as the log has it, with what other tools have noted on its columns
     */
    record Identity(
            String id,
            long created,
            Protocol protocol,
            Optional<Scan.Physical> physical,
            String name,
            String schemaString) {}

    TableSnapshot(
            TableName name,
            long version,
            Identity identity,
            TableMetadata metadata,
            Map<String, DataFile> files,
            Map<String, String> domains,
            ParsedReceipts previous) {
        this(name, version, identity, metadata, files, domains, table -> table.readState(previous), Optional.empty());
    }

    private TableSnapshot(
            TableName name,
            long version,
            Identity identity,
            TableMetadata metadata,
            Map<String, DataFile> files,
            Map<String, String> domains,
            Function<TableSnapshot, TableState> state,
            Optional<TableSnapshot> logged) {
        this.logged = logged;
        this.name = name;
        this.version = version;
        this.identity = identity;
        this.metadata = metadata;
        this.files = files;
        this.domains = domains;
        this.bookkeeping = LoadNotes.read(metadata, domains);
        for (DataFile file : files.values()) {
            filesBySlice
                    .computeIfAbsent(file.partition().getOrDefault(SystemColumns.SLICE, ""), key -> new ArrayList<>())
                    .add(file);
        }
        this.state = state.apply(this);
    }

    public static TableSnapshot absent(TableName name) {
        return new TableSnapshot(
                name,
                -1,
                new Identity("", 0, Protocol.PLAIN, Optional.empty(), "", ""),
                TableMetadata.NONE,
                Map.of(),
                Map.of(),
                ParsedReceipts.NONE);
    }

    public TableName name() {
        return name;
    }

    public long version() {
        return version;
    }

    /** Returns the id that tells this table from a later one with the same name. */
    public String id() {
        return identity.id;
    }

    public Instant created() {
        return Instant.ofEpochMilli(identity.created);
    }

    public int readerVersion() {
        return identity.protocol.readerVersion();
    }

    /** Returns the schema as the Delta protocol spells it. */
    public String schemaString() {
        return identity.schemaString;
    }

    public boolean exists() {
        return version >= 0;
    }

    public TableMetadata metadata() {
        return metadata;
    }

    public Schema schema() {
        return metadata.schema();
    }

    /** Returns whether a source or a model wrote this table. */
    public boolean isManaged() {
        return domains.containsKey(DomainMetadata.GENERATION);
    }

    public TableState state() {
        return state;
    }

    public List<DataFile> files() {
        return List.copyOf(files.values());
    }

    public List<DataFile> files(Slice slice) {
        return slice.isWhole()
                ? files()
                : List.copyOf(filesBySlice.getOrDefault(slice.value().toString(), List.of()));
    }

    public List<DataFile> files(Collection<Slice> slices) {
        return slices.stream().flatMap(slice -> files(slice).stream()).toList();
    }

    /** The files that may hold a column's greatest value, going by their statistics. */
    public List<DataFile> filesWithGreatest(String column) {
        String name = schema().spell(List.of(column)).get(0);
        Comparator<JsonNode> order = (one, other) -> one.isNumber()
                ? one.decimalValue().compareTo(other.decimalValue())
                : one.asText().compareTo(other.asText());
        // The bounds of text may be cut short, and sort otherwise in Java.
        Function<DataFile, Optional<JsonNode>> bound =
                file -> file.max(name).filter(max -> !schema().type(name).equals(Optional.of(Scalar.STRING)));
        Optional<JsonNode> greatest = files.values().stream()
                .flatMap(file -> bound.apply(file).stream())
                .max(order);
        return files.values().stream()
                .filter(file -> bound.apply(file)
                        .map(max -> order.compare(max, greatest.orElseThrow()) == 0)
                        .orElse(true))
                .toList();
    }

    /** What intake has settled about the columns of a source or of a loaded table. */
    public Optional<List<SettledColumn>> settledColumns() {
        return domain(DomainMetadata.COLUMNS).map(json -> SettledColumnsJson.read(json.path("settled")));
    }

    /** The tables that any version of a model was built from, however indirectly, and whatever has become of those between. */
    public List<TableName> ancestors() {
        return domain(DomainMetadata.ANCESTORS)
                .map(json -> Json.list(json.path("tables"), table -> TableName.parse(table.asText())))
                .orElse(List.of());
    }

    /** How far a source's feed has been read. */
    public Optional<JsonNode> position() {
        return domain(DomainMetadata.POSITION).map(json -> json.path("position"));
    }

    /** What has been erased from a source. */
    public Optional<JsonNode> erasures() {
        return domain(DomainMetadata.ERASURES).map(json -> json.path("erased"));
    }

    /** Refuses, by its name, a feature that Varve's commits would not honour. */
    public void checkWritable() {
        identity.protocol.checkWritable(name);
    }

    public Slice sliceOf(DataFile file) {
        String value = file.partition().get(SystemColumns.SLICE);
        return state.slices().stream()
                .filter(slice -> value == null
                        ? slice.isWhole()
                        : slice.value().toString().equals(value))
                .findFirst()
                .orElseThrow();
    }

    /** A file's lowest and highest value in a column, as text, where they can be trusted. Other writers round fractions and times inwards. */
    public Optional<List<String>> bounds(DataFile file, Column column) {
        String stored = physicalName(column.name());
        boolean trusted = DataFile.isOurs(file.path())
                || Set.of(Scalar.BYTE, Scalar.SHORT, Scalar.INTEGER, Scalar.LONG, Scalar.DATE)
                        .contains(column.type());
        if (metadata.partitionColumns().contains(column.name())) {
            return Optional.ofNullable(file.partition().get(stored))
                    .filter(value -> trusted || column.type() == Scalar.STRING)
                    .map(value -> List.of(value, value));
        }
        return file.range(stored).filter(range -> trusted);
    }

    Scan.Physical physical() {
        return identity.physical.orElseGet(() -> new Scan.Physical(schema(), Map.of()));
    }

    /** Returns how the files and the log spell a column. */
    String physicalName(String column) {
        return physical()
                .schema()
                .columns()
                .get(schema().names().indexOf(column))
                .name();
    }

    Identity identity() {
        return identity;
    }

    Map<String, String> domains() {
        return domains;
    }

    /** Returns the domains, and what a free table keeps elsewhere in their place. */
    Map<String, String> bookkeeping() {
        return bookkeeping;
    }

    Map<String, DataFile> filesByPath() {
        return files;
    }

    /** Returns this version with other bookkeeping than its log has. The next commit writes that to the log. */
    public TableSnapshot edited(Consumer<BookkeepingUpdate> change) {
        BookkeepingUpdate update = new BookkeepingUpdate(this, version);
        change.accept(update);
        return new TableSnapshot(
                name,
                version,
                identity,
                metadata,
                files,
                update.domains(),
                table -> table.readState(parsedReceipts()),
                Optional.of(asLogged()));
    }

    public boolean hasUnwrittenBookkeeping() {
        return logged.filter(stored -> !stored.domains.equals(domains)).isPresent();
    }

    /** Returns a digest that changes with the ids of the column types. */
    public String typeIdsDigest() {
        return Digest.of(domains.getOrDefault(DomainMetadata.GENERATION, ""));
    }

    public String settledColumnsDigest() {
        return Digest.of(domains.getOrDefault(DomainMetadata.COLUMNS, ""));
    }

    public SliceLayout layout() {
        if (schema().has(SystemColumns.SLICE)) {
            return SliceLayout.PARTITIONS;
        }
        return state.slices().stream().allMatch(Slice::isWhole) ? SliceLayout.UNSLICED : SliceLayout.HISTORY;
    }

    /** Returns the files in which a slice's rows lie. Those of a history hold all its slices. */
    public List<DataFile> filesHolding(Slice slice) {
        return schema().has(SystemColumns.SLICE) ? files(slice) : files();
    }

    /** Returns this version with columns and receipts that its log does not have. */
    TableSnapshot shownAs(
            TableMetadata shown, Scan.Physical physical, Map<String, DataFile> others, TableState receipts) {
        Identity mapped = new Identity(
                identity.id,
                identity.created,
                identity.protocol,
                Optional.of(physical),
                identity.name,
                identity.schemaString);
        return new TableSnapshot(name, version, mapped, shown, others, domains, any -> receipts, Optional.of(this));
    }

    /** Returns this version without what {@link ForeignSlices} or {@link #edited} has added, for those who read its log or its files themselves. */
    public TableSnapshot asLogged() {
        return logged.orElse(this);
    }

    public Optional<JsonNode> domain(String domain) {
        return Optional.ofNullable(bookkeeping.get(domain)).map(text -> StoredFormat.open(domain, text));
    }

    ParsedReceipts parsedReceipts() {
        return new ParsedReceipts(domains, state.receipts());
    }

    int receiptsParsed() {
        return receiptsParsed;
    }

    private Receipt parse(String domain) {
        receiptsParsed++;
        return DomainMetadata.receipt(domain, ReceiptPages.open(bookkeeping, domain));
    }

    private TableState readState(ParsedReceipts previous) {
        NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
        Map<String, Recipe> recipes = new HashMap<>();
        bookkeeping.forEach((domain, text) -> {
            if (domain.startsWith(DomainMetadata.SLICE)) {
                Slice slice = Slice.stored(domain.substring(DomainMetadata.SLICE.length()));
                receipts.put(slice, previous.find(slice, domain, text).orElseGet(() -> parse(domain)));
            } else if (domain.startsWith(DomainMetadata.RECIPE)) {
                Recipe recipe = DomainMetadata.recipe(domain, text);
                recipes.put(recipe.hash(), recipe);
            }
        });
        if (exists() && !isManaged()) {
            // Any Delta writer may change a free table, so its files stand for its content.
            String content = Digest.of(
                    String.valueOf(
                            files.values().stream().mapToLong(DataFile::weight).sum()),
                    metadata.schema().columns().stream().map(Column::toString).collect(joining(",")));
            receipts.put(
                    Slice.WHOLE,
                    new Receipt(
                            Slice.WHOLE,
                            content,
                            version,
                            files.size(),
                            new Receipt.Delivered(
                                    "",
                                    receipts.isEmpty()
                                            ? List.of()
                                            : receipts.firstEntry().getValue().files())));
        }
        String generation = domain(DomainMetadata.GENERATION)
                .map(json -> json.path("id").asText())
                .orElse(identity.id());
        Set<String> added = domain(DomainMetadata.GENERATION)
                .map(json -> Set.copyOf(Json.list(json.path("added"), JsonNode::asText)))
                .orElse(Set.of());
        return new TableState(
                name,
                version,
                metadata.schema(),
                generation,
                domain(DomainMetadata.GENERATION)
                        .map(json -> DomainMetadata.columnIds(json, generation))
                        .orElse(ColumnIds.of(generation)),
                added,
                Collections.unmodifiableNavigableMap(receipts),
                recipes,
                domain(DomainMetadata.SETTINGS).map(DomainMetadata::settings).orElse(AppliedSettings.NONE),
                domain(DomainMetadata.CLOSED).map(DomainMetadata::closed));
    }

    /** How a source's deliveries were read. Each call gives a history of its own. */
    public NotationHistory notations() {
        return new NotationHistory(state.receipts().values());
    }
}
