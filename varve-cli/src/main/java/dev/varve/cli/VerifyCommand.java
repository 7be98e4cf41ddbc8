package dev.varve.cli;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.Varve;
import dev.varve.Verification;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Compute every slice again, and compare. Writes nothing.", sortOptions = false)
final class VerifyCommand extends Action {
    @Parameters(paramLabel = "SELECTOR", description = "As for run. Default: everything.")
    List<String> selectors = new ArrayList<>();

    @Override
    int run(Varve varve, Output output) {
        return print(varve.verify(selectors), output);
    }

    static int print(Verification result, Output output) {
        output.result(result, out -> {
            TextTable lines = new TextTable();
            result.differences().stream()
                    .collect(groupingBy(
                            difference -> List.of(difference.table(), difference.detail()),
                            LinkedHashMap::new,
                            Collectors.toList()))
                    .forEach((key, same) -> lines.add(
                            output.terminal().paint(Terminal.Colour.RED, "differs"),
                            key.get(0),
                            ReportText.fold(same.stream().map(Verification.Difference::slice)),
                            Terminal.plain(key.get(1))));
            lines.print(out);
            out.println("Compared %s: %s."
                    .formatted(
                            TextTable.count(result.slices(), "slice"),
                            result.identical()
                                    ? "all are identical"
                                    : TextTable.count(result.differences().size(), "difference")));
        });
        return result.identical() ? 0 : Main.FAILED;
    }
}
