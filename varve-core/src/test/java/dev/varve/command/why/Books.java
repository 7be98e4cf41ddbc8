package dev.varve.command.why;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Explanation;
import dev.varve.Story;
import dev.varve.WhyRequest;
import java.util.ArrayList;
import java.util.List;

/** A small ledger, and the means to read an explanation of it as lines of text. */
final class Books {
    static final String D1 = Story.day(0);
    static final String D2 = Story.day(1);
    static final String D3 = Story.day(2);
    static final String LEDGER =
            "select s.id, s.region, s.amount * r.rate as revenue from bronze.sales s, bronze.rates r";

    private Books() {}

    /** Three days of sales, which come to 30, 60 and 100 at a rate of 2. */
    static Story open() {
        return new Story()
                .source("sales", "key: id")
                .source("rates", "")
                .deliver("sales", D1, "id,region,amount", "1,north,5", "2,south,10")
                .deliver("sales", D2, "id,region,amount", "1,north,30")
                .deliver("sales", D3, "id,region,amount", "1,south,50")
                .deliver("rates", D1, "rate", "2")
                .model("ledger", "kind: interval; key: id", LEDGER)
                .model(
                        "monthly",
                        "kind: interval; grain: month",
                        "select region, sum(revenue) as revenue from ledger group by region");
    }

    static void report(Story story) {
        story.run();
        story.varve().upkeep().tag("pack");
    }

    static WhyRequest revenue(String table) {
        return WhyRequest.of(table).measure("sum(revenue)");
    }

    static List<String> lines(Story story, WhyRequest request) {
        Explanation answer = story.varve().why(request);
        assertThat(answer.warnings()).isEmpty();
        return lines(answer);
    }

    static List<String> lines(Explanation answer) {
        List<String> lines = new ArrayList<>();
        for (Explanation.Figure figure : answer.figures()) {
            lines.add((figure.group() == null ? "" : figure.group() + " ") + figure.before());
            figure.causes().forEach(cause -> lines.add(cause.kind() + " " + cause.name() + " " + cause.effect()));
            if (figure.unexplained().signum() != 0) {
                lines.add("unexplained " + figure.unexplained());
            }
            lines.add(String.valueOf(figure.after()));
        }
        return lines;
    }
}
