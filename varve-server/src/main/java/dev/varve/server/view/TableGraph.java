package dev.varve.server.view;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.ProjectInfo;
import dev.varve.shared.schema.TableName;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables in columns, each to the right of all that it reads. */
public record TableGraph(int width, int height, List<Node> nodes, List<String> edges) {
    public static final int NODE_HEIGHT = 52;
    private static final int ROW = 70;
    private static final int LANE = (ROW - NODE_HEIGHT) / 2;
    private static final int GAP = 48;
    private static final int MARGIN = 6;
    private static final int PER_LETTER = 8;
    private static final int SHORTEST_NAME = 16;
    private static final int ROOM = 1030;
    private static final double SMALLEST = 0.75;

    public record Node(TableView table, int x, int y, int width) {}

    /** Returns by how much it is shrunk to fit the page. One that would then be hard to read scrolls instead. */
    public double scale() {
        return Math.max(SMALLEST, Math.min(1, ROOM / Math.max(1.0, width)));
    }

    /** @param tables each after those that it reads, but for tables that the project does not define */
    static TableGraph of(List<TableView> tables, ProjectInfo project) {
        Set<String> drawn = tables.stream().map(TableView::name).collect(toSet());
        Function<String, Set<String>> inputs = name -> project.inputs(name).stream()
                .map(input -> drawn.contains(input)
                        ? input
                        : TableName.parse(input).owner().toString())
                .filter(drawn::contains)
                .collect(toSet());
        Map<String, Integer> depths = new HashMap<>();
        tables.forEach(table -> depths.put(
                table.name(),
                inputs.apply(table.name()).stream()
                        .mapToInt(input -> depths.getOrDefault(input, 0) + 1)
                        .max()
                        .orElse(0)));
        Collection<List<TableView>> columns = tables.stream()
                .collect(groupingBy(table -> depths.getOrDefault(table.name(), 0), TreeMap::new, Collectors.toList()))
                .values();
        int tallest = columns.stream().mapToInt(List::size).max().orElse(0);
        Map<String, Node> nodes = new LinkedHashMap<>();
        int x = MARGIN;
        for (List<TableView> column : columns) {
            int width = 2 * MARGIN * 2
                    + PER_LETTER
                            * Math.max(
                                    SHORTEST_NAME,
                                    column.stream()
                                            .mapToInt(table -> table.name().length())
                                            .max()
                                            .orElse(0));
            int y = MARGIN + (tallest - column.size()) * ROW / 2;
            // Level with its inputs, a table's lines cross few others.
            for (TableView table : column.stream()
                    .sorted(Comparator.comparingDouble(each -> inputs.apply(each.name()).stream()
                            .flatMap(input -> Stream.ofNullable(nodes.get(input)))
                            .mapToInt(Node::y)
                            .average()
                            .orElse(0)))
                    .toList()) {
                nodes.put(table.name(), new Node(table, x, y, width));
                y += ROW;
            }
            x += width + GAP;
        }
        List<String> edges = nodes.values().stream()
                .flatMap(to -> inputs.apply(to.table.name()).stream()
                        .sorted()
                        .flatMap(input -> Stream.ofNullable(nodes.get(input)))
                        .map(from -> curve(from, to, nodes.values())))
                .toList();
        return new TableGraph(
                Math.max(0, x - GAP + MARGIN),
                Math.max(0, tallest * ROW - (ROW - NODE_HEIGHT) + 2 * MARGIN),
                List.copyOf(nodes.values()),
                edges);
    }

    /** A line that passes a column takes the nearest gap between its tables, so that it does not seem to touch one. */
    private static String curve(Node from, Node to, Collection<Node> all) {
        int y = from.y + NODE_HEIGHT / 2;
        StringBuilder path = new StringBuilder("M" + (from.x + from.width) + " " + y);
        for (List<Node> column : all.stream()
                .filter(node -> node.x > from.x && node.x < to.x)
                .collect(groupingBy(Node::x, TreeMap::new, Collectors.toList()))
                .values()) {
            int level = y;
            int lane = column.stream()
                    .flatMap(node -> Stream.of(node.y - LANE, node.y + NODE_HEIGHT + LANE))
                    .min(Comparator.comparingInt(gap -> Math.abs(gap - level)))
                    .orElseThrow();
            path.append(bend(y, column.get(0).x, lane)).append('h').append(column.get(0).width);
            y = lane;
        }
        return path + bend(y, to.x, to.y + NODE_HEIGHT / 2);
    }

    private static String bend(int fromY, int x, int y) {
        return String.format(Locale.ROOT, "C%s %s %1$s %s %s %3$s", x - GAP / 2, fromY, y, x);
    }
}
