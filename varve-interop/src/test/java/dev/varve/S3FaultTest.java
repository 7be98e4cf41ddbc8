package dev.varve;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** A death after a write is one before the next, and reads fail alike in any store, so the disk's test stands for those. */
@Tag("slow")
class S3FaultTest extends FaultTest {
    private String bucket;

    @Override
    protected Map<String, String> environment() {
        return Minio.get().environment();
    }

    @Override
    protected String lake() {
        bucket = bucket == null ? Minio.get().newBucket() : bucket;
        return "s3://" + bucket + "/lake";
    }

    @Override
    protected List<Fault> faults() {
        return List.of(Fault.DEATH_BEFORE, Fault.DOUBT);
    }
}
