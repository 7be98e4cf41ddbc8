package dev.varve.s3;

import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.io.input.BoundedInputStream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/** Puts a finished file under its key: a small one in one request, and a large one in parts, each of which is retried by itself. */
record S3Upload(Bucket bucket, String key) {
    static final long PART_SIZE = 32L << 20;
    private static final int MOST_PARTS = 10_000;

    /** The object's metadata that tells which upload has made it. */
    private static final String MARK = "varve-upload";

    private record Piece(String upload, int number, long offset, long length) {}

    void upload(Path file) {
        long size = file.toFile().length();
        if (size <= PART_SIZE) {
            bucket.put(key, RequestBody.fromFile(file));
            return;
        }
        inParts(size, Optional.of(ChecksumAlgorithm.CRC32), piece -> {
            UploadPartResponse part = bucket.client()
                    .uploadPart(
                            request -> request.bucket(bucket.name())
                                    .key(key)
                                    .uploadId(piece.upload)
                                    .partNumber(piece.number)
                                    .checksumAlgorithm(ChecksumAlgorithm.CRC32),
                            RequestBody.fromContentProvider(
                                    () -> open(file, piece), piece.length, "application/octet-stream"));
            return CompletedPart.builder()
                    .partNumber(piece.number)
                    .eTag(part.eTag())
                    .checksumCRC32(part.checksumCRC32())
                    .build();
        });
    }

    /** Copies an object within the bucket, without downloading it. */
    void copy(String source) {
        long size = bucket.head(source)
                .orElseThrow(() -> new Failure(bucket.address(source) + " is gone. Run again."))
                .contentLength();
        if (size <= PART_SIZE) {
            bucket.call(
                    "write",
                    key,
                    () -> bucket.client()
                            .copyObject(request -> request.sourceBucket(bucket.name())
                                    .sourceKey(source)
                                    .destinationBucket(bucket.name())
                                    .destinationKey(key)));
            return;
        }
        inParts(
                size,
                Optional.empty(),
                piece -> CompletedPart.builder()
                        .partNumber(piece.number)
                        .eTag(bucket.client()
                                .uploadPartCopy(request -> request.sourceBucket(bucket.name())
                                        .sourceKey(source)
                                        .destinationBucket(bucket.name())
                                        .destinationKey(key)
                                        .uploadId(piece.upload)
                                        .partNumber(piece.number)
                                        .copySourceRange(
                                                "bytes=" + piece.offset + "-" + (piece.offset + piece.length - 1)))
                                .copyPartResult()
                                .eTag())
                        .build());
    }

    private void inParts(long size, Optional<ChecksumAlgorithm> checksum, Function<Piece, CompletedPart> send) {
        long length = Math.max(PART_SIZE, size / MOST_PARTS + 1);
        String mark = Digest.randomId();
        String upload = bucket.call(
                "write",
                key,
                () -> bucket.client()
                        .createMultipartUpload(request -> request.bucket(bucket.name())
                                .key(key)
                                .metadata(Map.of(MARK, mark))
                                .checksumAlgorithm(checksum.orElse(null)))
                        .uploadId());
        try {
            List<CompletedPart> parts = IntStream.rangeClosed(1, (int) ((size - 1) / length + 1))
                    .parallel()
                    .mapToObj(number -> new Piece(
                            upload, number, (number - 1) * length, Math.min(length, size - (number - 1) * length)))
                    .map(piece -> bucket.call("write", key, () -> send.apply(piece)))
                    .toList();
            complete(upload, parts, mark);
        } catch (Failure e) {
            abort(upload, e);
            throw e;
        }
    }

    private void complete(String upload, List<CompletedPart> parts, String mark) {
        try {
            bucket.call(
                    "write",
                    key,
                    () -> bucket.client()
                            .completeMultipartUpload(request -> request.bucket(bucket.name())
                                    .key(key)
                                    .uploadId(upload)
                                    .multipartUpload(all -> all.parts(parts))));
        } catch (Failure e) {
            // A retried completion is refused if the first got through. Only the mark proves that, since an older
            // object may have the same size.
            if (bucket.head(key)
                    .filter(object -> object.metadata().containsValue(mark))
                    .isEmpty()) {
                throw e;
            }
        }
    }

    private void abort(String upload, Failure cause) {
        try {
            bucket.call(
                    "write",
                    key,
                    () -> bucket.client()
                            .abortMultipartUpload(request ->
                                    request.bucket(bucket.name()).key(key).uploadId(upload)));
        } catch (Failure e) {
            cause.addSuppressed(e);
        }
    }

    private static InputStream open(Path file, Piece piece) {
        try {
            return BoundedInputStream.builder()
                    .setInputStream(
                            Channels.newInputStream(Files.newByteChannel(file).position(piece.offset)))
                    .setMaxCount(piece.length)
                    .get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
