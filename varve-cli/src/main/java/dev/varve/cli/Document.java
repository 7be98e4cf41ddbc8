package dev.varve.cli;

import java.io.PrintWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Headings and tables, for a terminal or in Markdown. */
record Document(Format format, PrintWriter out) {
    enum Format {
        TEXT,
        MARKDOWN
    }

    void line(String words) {
        out.println(text(words));
    }

    void heading(String title) {
        out.println(format == Format.MARKDOWN ? "\n**" + text(title) + "**\n" : "\n" + text(title) + ":");
    }

    /** Repeats warnings in Markdown, whose reader does not see the terminal. */
    void warnings(List<String> warnings) {
        if (format == Format.MARKDOWN) {
            warnings.forEach(warning -> out.println("\n> " + text(warning)));
        }
    }

    /** Prints lines as they are. */
    void listing(String language, String lines) {
        String fence = "`"
                .repeat(3
                        + Pattern.compile("`+")
                                .matcher(lines)
                                .results()
                                .mapToInt(run -> run.group().length())
                                .max()
                                .orElse(0));
        if (format == Format.MARKDOWN) {
            out.println(fence + language);
        }
        lines.lines().map(Terminal::plain).forEach(out::println);
        if (format == Format.MARKDOWN) {
            out.println(fence);
        }
    }

    void table(List<String> titles, List<List<String>> rows, Integer... numeric) {
        Function<List<String>, List<String>> texts =
                cells -> cells.stream().map(this::text).toList();
        if (format == Format.TEXT) {
            TextTable lines = new TextTable(numeric).add(texts.apply(titles));
            rows.forEach(row -> lines.add(texts.apply(row)));
            lines.print(out);
            return;
        }
        Consumer<List<String>> line = cells -> out.println("| " + String.join(" | ", cells) + " |");
        line.accept(texts.apply(titles));
        line.accept(IntStream.range(0, titles.size())
                .mapToObj(i -> List.of(numeric).contains(i) ? "--:" : "---")
                .toList());
        rows.forEach(row -> line.accept(texts.apply(row)));
    }

    /** In Markdown, a value must not end its cell, nor become a link, a picture, a mention or HTML. */
    private String text(String value) {
        String plain = Terminal.plain(value);
        return format == Format.TEXT
                ? plain
                : plain.replaceAll("[\\\\|`*\\[\\]<>&~$]|(?<![\\p{L}\\p{N}])_|_(?![\\p{L}\\p{N}])", "\\\\$0")
                        .replaceAll("(?<![\\p{L}\\p{N}])[@#]|://", "$0&#8203;");
    }
}
