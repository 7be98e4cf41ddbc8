package dev.varve.gcp;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.model.StorageObject;
import dev.varve.lake.landing.BucketLandingZone;
import dev.varve.lake.landing.LandingZone;
import dev.varve.lake.storage.BucketAddress;
import dev.varve.lake.storage.FileCache;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.spi.ObjectStore;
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
public final class CloudStorage implements ObjectStore, BucketLandingZone.Objects {
    private final com.google.api.services.storage.Storage client;
    private final BucketLandingZone inbox;

    public static final class Plugin implements ObjectStore.Provider {
        @Override
        public String scheme() {
            return "gs";
        }

        @Override
        public ObjectStore open(Map<String, String> environment) {
            return new CloudStorage(new EnvironmentVariables(environment));
        }
    }

    private CloudStorage(EnvironmentVariables variables) {
        var builder = new com.google.api.services.storage.Storage.Builder(
                        new NetHttpTransport(), GsonFactory.getDefaultInstance(), GoogleApi.caller(variables))
                .setApplicationName("Varve");
        variables.first("STORAGE_EMULATOR_HOST").ifPresent(builder::setRootUrl);
        this.client = builder.build();
        this.inbox = new BucketLandingZone(this, FileCache.of(variables));
    }

    @Override
    public Storage storage(String address) {
        throw new UserError(address + ": Cloud Storage can hold landing files, but no table.");
    }

    @Override
    public LandingZone landingZone() {
        return inbox;
    }

    @Override
    public List<LandingZone.Item> list(BucketAddress prefix, Optional<String> delimiter) {
        List<LandingZone.Item> items = new ArrayList<>();
        Optional<String> next = Optional.empty();
        do {
            Optional<String> token = next;
            var page = GoogleApi.retrying(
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

    private static LandingZone.Item item(BucketAddress bucket, StorageObject object) {
        return new LandingZone.Item(
                bucket.with(object.getName()).toString(),
                object.getSize().longValue(),
                object.getGeneration().toString());
    }

    @Override
    public Optional<LandingZone.Item> find(BucketAddress object) {
        return GoogleApi.retrying(
                "read " + object,
                () -> GoogleApi.unless(
                        GoogleApi.NOT_FOUND,
                        () -> item(
                                object,
                                client.objects()
                                        .get(object.bucket(), object.key())
                                        .execute())));
    }

    /** The bytes as they are stored: intake unpacks them, within its limits. A download that breaks off does not always say so, but its length does. */
    @Override
    public void download(BucketAddress object, String etag, Path file) {
        GoogleApi.retrying("read " + object, () -> {
            var request = client.objects().get(object.bucket(), object.key()).setIfGenerationMatch(Long.valueOf(etag));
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
