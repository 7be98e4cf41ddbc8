package dev.varve.server;

import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Map;
import java.util.Optional;

/** Knows the owner: by the token, or in a browser by a cookie that stands for it on the web page alone. */
public final class Access {
    private static final String COOKIE = "varve";
    private final Optional<String> madeUp;
    private final Secret token;
    private final Optional<String> publicUrl;

    Access(Map<String, String> environment) {
        String given = environment.getOrDefault("VARVE_TOKEN", "").strip();
        this.madeUp = given.isEmpty() ? Optional.of(Secret.random()) : Optional.empty();
        this.token = new Secret(madeUp.orElse(given));
        this.publicUrl = Optional.of(
                        environment.getOrDefault("VARVE_PUBLIC_URL", "").replaceFirst("/+$", ""))
                .filter(url -> !url.isEmpty());
    }

    Optional<String> madeUpToken() {
        return madeUp;
    }

    public static Optional<String> bearer(Context context) {
        return Optional.ofNullable(context.header("Authorization"))
                .filter(header -> header.matches("(?i)bearer +\\S.*"))
                .map(header -> header.substring("bearer".length()).strip());
    }

    public static Refusal unknown(Context context, String message) {
        context.header("WWW-Authenticate", "Bearer");
        return new Refusal(HttpStatus.UNAUTHORIZED, message);
    }

    void requireToken(Context context) {
        if (bearer(context).filter(token::is).isEmpty()) {
            throw unknown(context, "Send the server's token, as Authorization: Bearer TOKEN.");
        }
    }

    /** Whether it was the token. */
    public boolean signIn(Context context, String given) {
        if (token.is(given)) {
            context.header(
                    "Set-Cookie",
                    COOKIE + "=" + token.sign(COOKIE) + "; Path=/; HttpOnly; SameSite=Lax"
                            + (base(context).startsWith("https:") ? "; Secure" : ""));
        }
        return token.is(given);
    }

    public boolean isSignedIn(Context context) {
        return new Secret(token.sign(COOKIE)).is(requireNonNullElse(context.cookie(COOKIE), ""))
                || bearer(context).filter(token::is).isPresent();
    }

    /** Each form carries this, which another site cannot know. */
    public String formKey() {
        return token.sign("form");
    }

    /** Where the caller finds this server. */
    public String base(Context context) {
        return publicUrl.orElseGet(() ->
                ("https".equals(context.header("X-Forwarded-Proto")) ? "https" : "http") + "://" + context.host());
    }
}
