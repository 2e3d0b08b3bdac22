package dev.stampede.testing;

import static dev.stampede.testing.RedisServer.unchecked;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/** A server that takes TLS only from clients with a certificate. One self-signed certificate serves both sides. */
public final class TlsRedis implements RedisEndpoint {

    private static final String PASSWORD = "test-only";

    private final int port = RedisServer.freePort();
    private final Path keyStore;
    private final RedisServer server;

    /** Writes the certificate into the directory, and starts the server. */
    public TlsRedis(Path directory) {
        keyStore = directory.resolve("redis.p12");
        String pem = unchecked(() -> Files.writeString(directory.resolve("redis.pem"), createCertificate()))
                .toString();
        server = new RedisServer("""
                tls-port %d
                tls-auth-clients yes
                tls-cert-file "%2$s"
                tls-key-file "%2$s"
                tls-ca-cert-file "%2$s"
                """.formatted(port, pem));
    }

    /** Returns whether the server's binary was built with TLS. */
    public static boolean isSupported() {
        try (RedisServer plain = RedisServer.start()) {
            return !plain.strings("CONFIG", "GET", "tls-port").isEmpty();
        }
    }

    @Override
    public Map<String, String> properties() {
        return Map.of(
                "spring.data.redis.host",
                HOST,
                "spring.data.redis.port",
                String.valueOf(port),
                "spring.data.redis.ssl.bundle",
                "redis",
                "spring.ssl.bundle.jks.redis.keystore.location",
                keyStore.toUri().toString(),
                "spring.ssl.bundle.jks.redis.keystore.password",
                PASSWORD,
                "spring.ssl.bundle.jks.redis.truststore.location",
                keyStore.toUri().toString(),
                "spring.ssl.bundle.jks.redis.truststore.password",
                PASSWORD);
    }

    @Override
    public RedisStandaloneConfiguration configuration() {
        return new RedisStandaloneConfiguration(HOST, port);
    }

    @Override
    public void close() {
        server.close();
    }

    /** Creates the key store, and returns its certificate and key as PEM. */
    private String createCertificate() throws Exception {
        ProcessBuilder keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                keyStore.toString());
        String options = "-genkeypair -alias redis -keyalg EC -dname CN=redis -ext san=ip:%s -storepass %s";
        keytool.command().addAll(List.of(options.formatted(HOST, PASSWORD).split(" ")));
        if (keytool.start().waitFor() != 0) {
            throw new IllegalStateException("keytool failed");
        }
        KeyStore store = KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray());
        return pem("CERTIFICATE", store.getCertificate("redis").getEncoded())
                + pem(
                        "PRIVATE KEY",
                        store.getKey("redis", PASSWORD.toCharArray()).getEncoded());
    }

    private static String pem(String type, byte[] content) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(type, Base64.getMimeEncoder().encodeToString(content));
    }
}
