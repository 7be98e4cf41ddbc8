package dev.varve.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.EnvironmentVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import nl.altindag.ssl.exception.GenericSecurityException;
import nl.altindag.ssl.pem.util.PemUtils;
import nl.altindag.ssl.util.KeyManagerUtils;

/** The certificate and key of {@code VARVE_TLS_CERT} and {@code VARVE_TLS_KEY}. */
final class Tls {
    private Tls() {}

    /** Returns what speaks TLS with them, if they are set. */
    static Optional<SSLContext> of(EnvironmentVariables variables) {
        Optional<String> chain = variables.first("VARVE_TLS_CERT");
        Optional<String> key = variables.first("VARVE_TLS_KEY");
        if (chain.isPresent() != key.isPresent()) {
            throw new UserError("TLS needs both VARVE_TLS_CERT and VARVE_TLS_KEY. Set the other one too.");
        }
        if (chain.isEmpty()) {
            return Optional.empty();
        }
        List<X509Certificate> certificates =
                read("VARVE_TLS_CERT", chain.get(), "certificate", PemUtils::parseCertificate);
        PrivateKey privateKey = read(
                "VARVE_TLS_KEY",
                key.get(),
                "private key without a passphrase",
                pem -> PemUtils.parsePrivateKey(withoutCurve(pem)));
        try {
            if (certificates.isEmpty() || !belongTogether(certificates.get(0), privateKey)) {
                throw new UserError("VARVE_TLS_KEY is not the key of the first certificate in VARVE_TLS_CERT.");
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    new KeyManager[] {
                        KeyManagerUtils.createKeyManager(privateKey, certificates.toArray(X509Certificate[]::new))
                    },
                    null,
                    null);
            return Optional.of(context);
        } catch (GeneralSecurityException e) {
            throw new UserError("VARVE_TLS_KEY does not fit the certificate in VARVE_TLS_CERT: " + e.getMessage(), e);
        }
    }

    /** OpenSSL writes the curve before an EC key, which names it too. */
    private static String withoutCurve(String pem) {
        return pem.replaceFirst("(?s)-----BEGIN EC PARAMETERS-----.*?-----END EC PARAMETERS-----", "");
    }

    /** The value is not quoted in an error, since it may be the key itself. */
    private static <T> T read(String variable, String file, String what, Function<String, T> parse) {
        try {
            return parse.apply(Files.readString(Path.of(file), ISO_8859_1));
        } catch (IOException e) {
            throw new UserError(variable + " must be the path of a file that can be read.", e);
        } catch (GenericSecurityException | IllegalArgumentException e) {
            throw new UserError("%s: %s has no %s in PEM form.".formatted(variable, file, what), e);
        }
    }

    /** Otherwise the server would start, and every handshake would fail. */
    private static boolean belongTogether(X509Certificate certificate, PrivateKey key) throws GeneralSecurityException {
        String algorithm = certificate.getPublicKey().getAlgorithm();
        Signature signature = Signature.getInstance(
                algorithm.equals("RSA") ? "SHA256withRSA" : algorithm.equals("EC") ? "SHA256withECDSA" : algorithm);
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        return signature.verify(signed);
    }
}
