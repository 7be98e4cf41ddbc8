package dev.varve.value;

/**
 * A landing file, as it was when it was listed.
 *
 * @param path as the source's pattern matched it
 * @param stamp its time stamps, which only save hashing it again
 */
public record LandedFile(String path, long size, String stamp, String hash) {}
