package dev.varve.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.engine.Session;
import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.model.Inputs;
import dev.varve.model.Obstacle;
import dev.varve.model.Timeline;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.ModelPlanner;
import dev.varve.plan.Scope;
import dev.varve.plan.SourcePlan;
import dev.varve.plan.SourcePlanner;
import dev.varve.plan.Upstream;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.LandedFile;
import dev.varve.value.Listing;
import dev.varve.value.LoadedFile;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import dev.varve.value.Window;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gathers what the pure planners need: listings, receipts, obstacles and the digests of {@code by:} reads.
 *
 * @param states gives each table as it is, or as a forecast expects it to be
 */
record Planning(Workspace workspace, Function<TableName, TableState> states, Obstacles obstacles, Notes notes)
        implements Upstream {
    static Planning ofStored(Workspace workspace, Obstacles obstacles, Notes.Access access) {
        return new Planning(
                workspace,
                table -> workspace.lake().snapshot(table).state(),
                obstacles,
                new Notes(workspace.storage(), access));
    }

    SourcePlan plan(Source source, Scope scope) {
        TableState state = states.apply(source.name());
        if (source.feed().isPresent()) {
            return new SourcePlanner(source, state, scope, workspace.zone()).planFeed();
        }
        String note = "cache/" + source.name() + ".files";
        Set<LandedFile> loaded = state.receipts().values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .map(LoadedFile::file)
                .collect(toSet());
        List<LandedFile> noted = Json.list(
                notes.read(note),
                file -> new LandedFile(
                        file.path(0).asText(),
                        file.path(1).asLong(),
                        file.path(2).asText(),
                        file.path(3).asText()));
        Listing listing = workspace
                .lister()
                .list(
                        source,
                        state,
                        Stream.concat(loaded.stream(), noted.stream()).toList(),
                        scope.today());
        SourcePlan plan =
                new SourcePlanner(source, state, scope.repairing(torn(source.name())), workspace.zone()).plan(listing);
        // Receipts vouch for most files. This spares hashing the others again: those touched, passed over or dropped.
        plan.loads().forEach(load -> loaded.addAll(load.read()));
        Set<LandedFile> vouched =
                loaded.stream().map(file -> file.knownAs(file.location())).collect(toSet());
        ArrayNode others = Json.array();
        listing.files().stream()
                .map(Listing.Arrival::file)
                .filter(file -> !vouched.contains(file) && !file.hash().isEmpty())
                .forEach(file -> others.addArray()
                        .add(file.path())
                        .add(file.size())
                        .add(file.stamp())
                        .add(file.hash()));
        notes.write(note, others);
        return plan;
    }

    ModelPlan plan(Blueprint blueprint, Scope scope) {
        return plan(blueprint, inputs(blueprint), scope);
    }

    ModelPlan plan(Blueprint blueprint, Inputs inputs, Scope scope) {
        return ModelPlanner.plan(
                blueprint, states.apply(blueprint.name()), inputs, scope.repairing(torn(blueprint.name())), this);
    }

    /** Rejects are committed first, under their slice's content id. Where the two differ, a crash came between the commits. */
    private Set<Slice> torn(TableName table) {
        TableState own = states.apply(table);
        return states.apply(table.rejects()).receipts().values().stream()
                .filter(rejects -> own.receipt(rejects.slice())
                        .filter(receipt -> !receipt.contentId().equals(rejects.contentId()))
                        .isPresent())
                .map(Receipt::slice)
                .collect(toSet());
    }

    /** A table whose log cannot be read has failed, and blocks its readers as one that has nothing. */
    @Override
    public TableState state(TableName table) {
        return obstacles.to(table).containsKey(Slice.WHOLE)
                        && workspace.tryToRead(table).isPresent()
                ? TableState.absent(table)
                : states.apply(table);
    }

    @Override
    public Optional<Blueprint> blueprint(TableName table) {
        return workspace.project().definitions().get(table.owner()) instanceof Model model
                ? Optional.of(Blueprint.of(workspace.project(), model))
                : Optional.empty();
    }

    @Override
    public Inputs inputs(Blueprint blueprint) {
        List<Timeline> timelines = blueprint.inputs().stream()
                .map(input -> new Timeline(input, state(input.table()), obstaclesTo(input), workspace.zone()))
                .toList();
        Map<TableName, Map<Slice, String>> groups = new HashMap<>();
        for (Timeline timeline : timelines) {
            Input input = timeline.input();
            blueprint
                    .model()
                    .reads()
                    .by(input.table())
                    .ifPresent(column -> groups.put(
                            input.table(), timeline.state().exists() ? groups(blueprint, input, column) : Map.of()));
        }
        return new Inputs(timelines, groups);
    }

    /** An scd2 is read whole, so a failure in any of its slices stands for all. */
    private Map<Slice, Obstacle> obstaclesTo(Input input) {
        Map<Slice, Obstacle> all = new TreeMap<>(obstacles.to(input.table()));
        return input.isSliced() || all.containsKey(Slice.WHOLE)
                ? all
                : all.values().stream()
                        .filter(obstacle -> obstacle.cause() == Obstacle.Cause.FAILED)
                        .limit(1)
                        .collect(toMap(obstacle -> Slice.WHOLE, obstacle -> obstacle));
    }

    /** One grouped scan of the stored input, unless it is as it was at the last. */
    private Map<Slice, String> groups(Blueprint blueprint, Input input, String column) {
        TableSnapshot table = workspace.lake().snapshot(input.table());
        Timeline stored = new Timeline(input, table.state(), Map.of(), workspace.zone());
        if (stored.delivered().isEmpty()) {
            return Map.of();
        }
        String note = "cache/" + blueprint.name() + ".by." + input.table();
        String content = Digest.of(
                blueprint.recipe().hash(),
                table.state().generation(),
                stored.read(Window.LATEST).content());
        JsonNode noted = notes.read(note);
        if (!noted.path("of").asText().equals(content)) {
            ObjectNode groups = Json.object();
            try (Session session = workspace.session(blueprint.model().dialect(), workspace.zone())) {
                Relation rows = InputRows.in(
                                Window.LATEST,
                                input,
                                session.scan(workspace.lake().scan(table, table.files(stored.slices(Window.LATEST)))))
                        .only(blueprint::sees);
                session.query(InputRows.digests(rows, column, blueprint.model().grain()))
                        .forEach(row -> groups.put(
                                sliceOf((Instant) requireNonNull(row.values().get(0)), blueprint)
                                        .toString(),
                                row.text(1)));
            } catch (Failure e) {
                throw new Failure("Cannot read %s by %s. %s".formatted(input.table(), column, e.getMessage()), e);
            }
            noted = Json.object().put("of", content).set("groups", groups);
            notes.write(note, noted);
        }
        return Json.texts(noted.path("groups")).entrySet().stream()
                .collect(toMap(group -> Slice.parse(group.getKey()), Map.Entry::getValue));
    }

    private Slice sliceOf(Instant start, Blueprint blueprint) {
        Slice slice = blueprint.model().grain().at(start, workspace.zone());
        if (!slice.hasOrdinaryYear()) {
            throw new Failure(
                    "It has a time in the year %s, and a slice's year lies between 1 and 9999. Correct it or filter it out; milliseconds that are taken for seconds give such years."
                            .formatted(slice.first().getYear()));
        }
        return slice;
    }
}
