package dev.varve.server;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.text.EnvironmentVariables;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Authenticates the owner: by the token, or on the web page by the cookie of a session that began with it. */
public final class OwnerAuth {
    private static final String COOKIE = "varve";
    private static final long SESSION_SECONDS = 86_400;

    private final Sessions sessions;
    private final Optional<String> madeUp;
    private final Secret token;
    private final Optional<String> publicUrl;

    OwnerAuth(Map<String, String> environment, Clock clock) {
        this.sessions = new Sessions(
                clock,
                Duration.ofSeconds(
                        new EnvironmentVariables(environment).number("VARVE_SESSION_SECONDS", SESSION_SECONDS)));
        String given = environment.getOrDefault("VARVE_TOKEN", "").strip();
        this.madeUp = given.isEmpty() ? Optional.of(Secret.random()) : Optional.empty();
        this.token = new Secret(madeUp.orElse(given));
        this.publicUrl =
                new EnvironmentVariables(environment).first("VARVE_PUBLIC_URL").map(url -> url.replaceFirst("/+$", ""));
    }

    Optional<String> publicUrl() {
        return publicUrl;
    }

    Optional<String> madeUpToken() {
        return madeUp;
    }

    public static Optional<String> bearer(Context context) {
        return Optional.ofNullable(context.header("Authorization"))
                .filter(header -> header.matches("(?i)bearer +\\S.*"))
                .map(header -> header.substring("bearer".length()).strip());
    }

    public static HttpError unknown(Context context, String message) {
        context.header("WWW-Authenticate", "Bearer");
        return new HttpError(HttpStatus.UNAUTHORIZED, message);
    }

    void requireToken(Context context) {
        if (bearer(context).filter(token::is).isEmpty()) {
            throw unknown(context, "Send the server's token, as Authorization: Bearer TOKEN.");
        }
    }

    /** Sets the cookie if the token is right, and returns whether it was. */
    public boolean signIn(Context context, String given) {
        if (token.is(given)) {
            sessions.end(cookie(context));
            setCookie(
                    context, sessions.begin() + "; Max-Age=" + sessions.length().toSeconds());
        }
        return token.is(given);
    }

    public void signOut(Context context) {
        sessions.end(cookie(context));
        setCookie(context, "; Max-Age=0");
    }

    private void setCookie(Context context, String value) {
        context.header(
                "Set-Cookie",
                cookieName(context) + "=" + value + "; Path=/; HttpOnly; SameSite=Lax"
                        + (base(context).startsWith("https:") ? "; Secure" : ""));
    }

    /** A browser sends a host's cookies to all of its ports, so each server there needs a name of its own. */
    private static String cookieName(Context context) {
        return COOKIE + "_" + context.port();
    }

    private static String cookie(Context context) {
        return requireNonNullElse(context.cookie(cookieName(context)), "");
    }

    public boolean isSignedIn(Context context) {
        return sessions.has(cookie(context))
                || bearer(context).filter(token::is).isPresent();
    }

    /** Returns the key that each form of a session carries against cross-site requests. */
    public String formKey(Context context) {
        return token.sign("form " + cookie(context));
    }

    /** Returns this server's address, as the caller sees it. */
    public String base(Context context) {
        return publicUrl.orElseGet(() ->
                (context.req().isSecure() || "https".equals(context.header("X-Forwarded-Proto")) ? "https" : "http")
                        + "://" + context.host());
    }
}
