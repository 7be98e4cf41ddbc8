package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Optional;

/** What a table is selected by, besides its name. Neither changes its rows. */
public record Labels(List<String> tags, Optional<String> owner) {
    public static final Labels NONE = new Labels(List.of(), Optional.empty());

    static Labels read(YamlValue table) {
        return new Labels(
                table.get("tags").items().stream()
                        .map(item -> item.as(Labels::tag))
                        .distinct()
                        .toList(),
                table.get("owner").optional(String::strip).filter(name -> !name.isEmpty()));
    }

    private static String tag(String text) {
        if (!text.matches("[^\\s,+!*]+( [^\\s,+!*]+)*")) {
            throw new UserError(
                    Words.quote(text)
                            + " is not a tag, since it is empty or has one of , + ! * in it. Write several as a list: [finance, daily].");
        }
        return text;
    }
}
