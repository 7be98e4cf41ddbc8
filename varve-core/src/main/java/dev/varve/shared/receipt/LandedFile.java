package dev.varve.shared.receipt;

/**
 * A landing file, as it was when it was listed.
 *
 * @param path as {@code _file} has it: where the source's pattern first found it
 * @param location where it lies, which differs from the path once it has moved
 * @param etag its time stamps, which only save hashing it again
 */
public record LandedFile(String path, String location, long size, String etag, String hash) {
    public LandedFile(String path, long size, String etag, String hash) {
        this(path, path, size, etag, hash);
    }

    /** Returns its location, with the mark that its path has to tell it from earlier files of that name. */
    public String pathAtLocation() {
        return location + path.replaceFirst("(?s)^.*?(#(after|batch)=.*)?$", "$1");
    }

    public boolean hasMoved() {
        return !path.equals(location);
    }

    /** The same file, under the path that its rows have. */
    public LandedFile knownAs(String loadedPath) {
        return new LandedFile(loadedPath, location, size, etag, hash);
    }
}
