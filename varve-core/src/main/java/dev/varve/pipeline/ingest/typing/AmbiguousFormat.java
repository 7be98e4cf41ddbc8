package dev.varve.pipeline.ingest.typing;

import dev.varve.shared.error.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column's numbers or dates can be read in two ways. Another delivery may still show which is right. */
public final class AmbiguousFormat extends Failure {
    private final String column;

    private final @Nullable String likelyFormat;

    AmbiguousFormat(String column, Optional<String> likelyFormat, String message) {
        super(message);
        this.likelyFormat = likelyFormat.orElse(null);
        this.column = column;
    }

    public String column() {
        return column;
    }

    /** The date pattern that the values point to, if they do. */
    public Optional<String> likelyFormat() {
        return Optional.ofNullable(likelyFormat);
    }

    public AmbiguousFormat in(String file) {
        return new AmbiguousFormat(column, likelyFormat(), file + ": " + getMessage());
    }
}
