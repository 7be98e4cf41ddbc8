package dev.varve.project;

import dev.varve.shared.sql.Sql;
import java.util.List;
import java.util.regex.Pattern;

/** How the files within a zip archive are named in {@code _file}: the archive's path, {@code !/}, and the member's. This is a stored format. */
public final class Archives {
    private static final String ARCHIVE = "\\.zip(?:#batch=\\d+)?";
    private static final Pattern NAME = Pattern.compile("(?is).*" + ARCHIVE);
    private static final Pattern MEMBER = Pattern.compile("(?is)(" + ARCHIVE + ")!/.*");

    private Archives() {}

    public static boolean isArchive(String path) {
        return NAME.matcher(path).matches();
    }

    public static String member(String archive, String name) {
        return archive + "!/" + name;
    }

    /** Returns the path of the landing file that a row has come in. */
    public static String landed(String file) {
        return MEMBER.matcher(file).replaceFirst("$1");
    }

    /** Returns a condition for the rows that have come in these landing files. */
    public static String cameIn(List<String> paths) {
        String landed = paths.stream().anyMatch(Archives::isArchive)
                ? "regexp_replace(_file, %s, '\\1', 'g')".formatted(Sql.text(MEMBER.pattern()))
                : "_file";
        return landed + " IN (" + Sql.texts(paths) + ")";
    }
}
