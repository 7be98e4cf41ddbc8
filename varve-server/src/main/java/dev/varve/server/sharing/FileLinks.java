package dev.varve.server.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.DeltaLog;
import dev.varve.server.HttpError;
import dev.varve.server.LiveProject;
import dev.varve.server.Secret;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.http.ByteRange;

/** Links that give one file to whoever holds them, until they expire, the server restarts, or their recipient loses the table. */
final class FileLinks {
    static final String ROUTE = Sharing.PREFIX + "/files/{claim}/{signature}";

    private final LiveProject project;
    private final Duration lifetime;
    private final Secret secret = new Secret(Secret.random());

    /** Makes the links of one answer. */
    final class Signer {
        private final Instant expiry = project.now().plus(lifetime);
        private final String token;
        private final TableName table;
        private final String base;

        private Signer(String token, TableName table, String base) {
            this.token = token;
            this.table = table;
            this.base = base;
        }

        Instant expiry() {
            return expiry;
        }

        String link(DeltaLog.File file) {
            String claim = Base64.getUrlEncoder()
                    .withoutPadding()
                    .encodeToString(Json.array()
                            .add(expiry.toEpochMilli())
                            .add(table.toString())
                            .add(file.path())
                            .add(mark(token))
                            .toString()
                            .getBytes(UTF_8));
            return base + Sharing.PREFIX + "/files/" + claim + "/" + secret.sign(claim);
        }
    }

    FileLinks(LiveProject project, Duration lifetime) {
        this.project = project;
        this.lifetime = lifetime;
    }

    Signer forRecipient(String token, TableName table, String base) {
        return new Signer(token, table, base);
    }

    /** Returns a value that identifies a token without revealing it. */
    private String mark(String token) {
        return secret.sign("recipient " + token).substring(0, Long.BYTES * 2);
    }

    void serve(Context context) throws IOException {
        if (!new Secret(secret.sign(context.pathParam("claim"))).is(context.pathParam("signature"))) {
            throw new HttpError(HttpStatus.FORBIDDEN, "This link is not valid. Query the table again.");
        }
        JsonNode claim = Json.parse(new String(Base64.getUrlDecoder().decode(context.pathParam("claim")), UTF_8));
        String table = claim.path(1).asText();
        if (project.now().toEpochMilli() > claim.path(0).asLong()
                || project.current().shares().stream()
                        .noneMatch(share -> share.tables().contains(table)
                                && share.tokens().values().stream()
                                        .map(this::mark)
                                        .anyMatch(claim.path(3).asText()::equals))) {
            throw new HttpError(HttpStatus.FORBIDDEN, "This link has expired. Query the table again.");
        }
        try {
            project.varve().log(table).read(claim.path(2).asText(), path -> {
                try (FileChannel file = FileChannel.open(path)) {
                    send(file, context);
                }
            });
        } catch (NoSuchFileException e) {
            throw HttpError.notFound("The file is gone. Query the table again.");
        }
    }

    /** To a request for several ranges, HTTP allows the whole file as the answer. */
    private static void send(FileChannel file, Context context) throws IOException {
        List<String> asked = Stream.ofNullable(context.header("Range"))
                .filter(range -> range.matches("bytes=(\\d{1,18}-\\d{0,18}|-\\d{1,18})"))
                .toList();
        List<ByteRange> ranges = asked.isEmpty() ? List.of() : ByteRange.parse(asked, file.size());
        if (!asked.isEmpty() && ranges.isEmpty()) {
            context.header("Content-Range", "bytes */" + file.size());
            throw new HttpError(HttpStatus.RANGE_NOT_SATISFIABLE, "The file has " + file.size() + " bytes.");
        }
        ByteRange range = ranges.isEmpty() ? new ByteRange(0, file.size() - 1) : ranges.get(0);
        if (!ranges.isEmpty()) {
            context.status(HttpStatus.PARTIAL_CONTENT).header("Content-Range", range.toHeaderValue(file.size()));
        }
        context.contentType("application/octet-stream")
                .header("Accept-Ranges", "bytes")
                .res()
                .setContentLengthLong(range.getLength());
        WritableByteChannel body = Channels.newChannel(context.res().getOutputStream());
        for (long at = range.first(); at <= range.last() && !context.method().equals(HandlerType.HEAD); ) {
            at += file.transferTo(at, range.last() + 1 - at, body);
        }
    }
}
