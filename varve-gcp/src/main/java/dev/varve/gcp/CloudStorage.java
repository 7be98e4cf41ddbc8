package dev.varve.gcp;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.model.StorageObject;
import dev.varve.storage.Address;
import dev.varve.storage.BucketInbox;
import dev.varve.storage.FileCache;
import dev.varve.storage.Inbox;
import dev.varve.storage.Storage;
import dev.varve.storage.Store;
import dev.varve.value.Mistake;
import dev.varve.value.Variables;
import java.io.EOFException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Landing files in Cloud Storage, whose stamp is their generation. */
public final class CloudStorage implements Store, BucketInbox.Objects {
    private final com.google.api.services.storage.Storage client;
    private final BucketInbox inbox;

    public static final class Plugin implements Store.Provider {
        @Override
        public String scheme() {
            return "gs";
        }

        @Override
        public Store open(Map<String, String> environment) {
            return new CloudStorage(new Variables(environment));
        }
    }

    private CloudStorage(Variables variables) {
        var builder = new com.google.api.services.storage.Storage.Builder(
                        new NetHttpTransport(), GsonFactory.getDefaultInstance(), Google.caller(variables))
                .setApplicationName("Varve");
        variables.first("STORAGE_EMULATOR_HOST").ifPresent(builder::setRootUrl);
        this.client = builder.build();
        this.inbox = new BucketInbox(this, FileCache.of(variables));
    }

    @Override
    public Storage storage(String address) {
        throw new Mistake(address + ": Cloud Storage can hold landing files, but no table.");
    }

    @Override
    public Inbox inbox() {
        return inbox;
    }

    @Override
    public List<Inbox.Item> list(Address prefix, Optional<String> delimiter) {
        List<Inbox.Item> items = new ArrayList<>();
        Optional<String> next = Optional.empty();
        do {
            Optional<String> token = next;
            var page = Google.retrying(
                    "list " + prefix,
                    () -> client.objects()
                            .list(prefix.bucket())
                            .setPrefix(prefix.key())
                            .setDelimiter(delimiter.orElse(null))
                            .setPageToken(token.orElse(null))
                            .execute());
            requireNonNullElse(page.getItems(), List.<StorageObject>of())
                    .forEach(object -> items.add(item(prefix, object)));
            next = Optional.ofNullable(page.getNextPageToken());
        } while (next.isPresent());
        return items;
    }

    private static Inbox.Item item(Address bucket, StorageObject object) {
        return new Inbox.Item(
                bucket.with(object.getName()).toString(),
                object.getSize().longValue(),
                object.getGeneration().toString());
    }

    @Override
    public Optional<Inbox.Item> find(Address object) {
        return Google.retrying(
                "read " + object,
                () -> Google.unless(
                        Google.NOT_FOUND,
                        () -> item(
                                object,
                                client.objects()
                                        .get(object.bucket(), object.key())
                                        .execute())));
    }

    /** The bytes as they are stored: intake unpacks them, within its limits. A download that breaks off does not always say so, but its length does. */
    @Override
    public void download(Address object, String stamp, Path file) {
        Google.retrying("read " + object, () -> {
            var request = client.objects().get(object.bucket(), object.key()).setIfGenerationMatch(Long.valueOf(stamp));
            request.setReturnRawInputStream(true);
            var answer = request.executeMedia();
            try (InputStream content = answer.getContent()) {
                long size = Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
                if (size != requireNonNullElse(answer.getHeaders().getContentLength(), size)) {
                    throw new EOFException("the download broke off");
                }
                return size;
            }
        });
    }

    @Override
    public void close() {
        inbox.close();
    }
}
