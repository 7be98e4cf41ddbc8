package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.TimeSpan;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings that only a server uses. Their values are read only when they are asked for, so that no other command needs the server's secrets. */
public record ServerSettings(Supplier<List<Job>> jobs, Supplier<List<Share>> shares, Supplier<List<Reader>> readers) {
    private static final Pattern NAME = Pattern.compile("\\w[\\w-]{0,99}");

    private static final List<String> ALERTS = List.of("failed", "blocked", "overdue", "rejects", "restated");

    public record Job(
            String name,
            FileLine place,
            String cron,
            List<String> select,
            int retries,
            TimeSpan retryAfter,
            Optional<URI> onFailure,
            List<String> alertOn,
            AlertFormat alertFormat,
            List<String> publish) {
        /** Without the address, which may be a secret. */
        @Override
        public String toString() {
            return name;
        }
    }

    /** Someone who may query some tables through the SQL port. */
    public record Reader(String name, FileLine place, String password, List<String> tables) {
        /** Without the password. */
        @Override
        public String toString() {
            return name;
        }
    }

    /** Checks the names at once. */
    static ServerSettings read(YamlValue top) {
        YamlValue jobs = top.get("jobs");
        YamlValue shares = top.get("shares");
        YamlValue readers = top.get("readers");
        readers.entries().forEach(reader -> named(reader).allow(List.of("password", "tables")));
        jobs.entries()
                .forEach(job -> named(job)
                        .allow(List.of(
                                "cron",
                                "select",
                                "exclude",
                                "retries",
                                "retry_after",
                                "on_failure",
                                "alert_on",
                                "alert_format",
                                "publish")));
        shares.entries()
                .forEach(share -> named(share)
                        .allow(List.of("tables", "recipients"))
                        .get("recipients")
                        .entries()
                        .forEach(ServerSettings::named));
        return new ServerSettings(
                () -> jobs.entries().stream().map(ServerSettings::job).toList(),
                () -> {
                    Map<String, String> tokens = new HashMap<>();
                    return shares.entries().stream()
                            .map(share -> share(share, tokens))
                            .toList();
                },
                () -> readers.entries().stream().map(ServerSettings::reader).toList());
    }

    private static Reader reader(YamlValue reader) {
        String password = reader.get("password").text();
        if (password.isBlank()) {
            throw reader.get("password").error(reader.name() + " needs a password that is not empty.");
        }
        if (password.matches("\\$[A-Z_][A-Z0-9_]*")) {
            throw reader.get("password")
                    .error("a variable needs braces, as in ${NAME}. Without them, its name would be the password.");
        }
        if (!reader.get("tables").isGiven()) {
            throw reader.error(reader.name() + " needs tables, such as tables: [gold.*].");
        }
        return new Reader(
                reader.name(),
                reader.place(),
                password,
                reader.get("tables").items().stream()
                        .map(table -> table.as(Grants::checked))
                        .toList());
    }

    static YamlValue named(YamlValue entry) {
        if (!NAME.matcher(entry.name()).matches()) {
            throw entry.error(Words.quote(entry.name()) + " is not a name. Use letters, digits, _ and -.");
        }
        return entry;
    }

    private static Job job(YamlValue job) {
        Optional<URI> address = job.get("on_failure")
                .optional()
                .filter(text -> !text.isEmpty())
                .map(text -> job.get("on_failure").as(ServerSettings::webAddress));
        if (!job.get("on_failure").isGiven()) {
            job.get("alert_format").refuse("needs on_failure, the address to which alerts go.");
        }
        return new Job(
                job.name(),
                job.place(),
                job.get("cron").text().strip(),
                Stream.concat(
                                job.get("select").texts().stream(),
                                job.get("exclude").texts().stream().map(Selectors::excluding))
                        .toList(),
                job.get("retries").optional(ServerSettings::count).orElse(0),
                job.get("retry_after").optional(TimeSpan::parse).orElse(new TimeSpan(1, "m")),
                address,
                alertOn(job),
                job.get("alert_format").choice(address.map(AlertFormat::of).orElse(AlertFormat.JSON)),
                job.get("publish").texts());
    }

    private static List<String> alertOn(YamlValue job) {
        YamlValue given = job.get("alert_on");
        if (!given.isGiven()) {
            return List.of("failed");
        }
        if (!given.items().isEmpty() && !job.get("on_failure").isGiven()) {
            throw given.error("alert_on needs on_failure, the address to which alerts go.");
        }
        return given.items().stream()
                .map(item -> {
                    if (!ALERTS.contains(item.text())) {
                        throw item.error("There is no alert on " + Words.quote(item.text()) + "."
                                + Words.suggestOrList(item.text(), ALERTS));
                    }
                    return item.text();
                })
                .toList();
    }

    private static int count(String text) {
        if (!text.matches("\\d{1,3}")) {
            throw new UserError(Words.quote(text) + " is not a whole number below 1000.");
        }
        return Integer.parseInt(text);
    }

    private static URI webAddress(String text) {
        try {
            URI address = new URI(text);
            if (text.matches("https?://.*") && address.getHost() != null && address.getUserInfo() == null) {
                return address;
            }
        } catch (URISyntaxException e) {
            throw new UserError("this is not an address: " + e.getReason() + ".");
        }
        throw new UserError("write an address that begins with http:// or https://, and names no user.");
    }

    /** @param tokens those of the shares before, since a token is all that tells recipients apart */
    private static Share share(YamlValue share, Map<String, String> tokens) {
        Map<String, String> own = new TreeMap<>();
        for (YamlValue recipient : share.get("recipients").entries()) {
            String token = recipient.text().strip();
            if (token.isEmpty()
                    || !tokens.computeIfAbsent(recipient.name(), name -> token).equals(token)
                    || Collections.frequency(tokens.values(), token) > 1) {
                throw recipient.error(recipient.name() + " needs a token of its own, and the same one in every share.");
            }
            own.put(recipient.name(), token);
        }
        return new Share(
                share.name(),
                share.place(),
                share.get("tables").items().stream()
                        .map(table -> table.as(TableName::parse))
                        .distinct()
                        .toList(),
                own);
    }
}
