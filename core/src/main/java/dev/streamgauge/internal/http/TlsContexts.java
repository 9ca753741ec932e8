package dev.streamgauge.internal.http;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.KeyFile;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Builds the TLS contexts of the client and of the JIT warm-up's server, and loads the client's trust store and
 * certificate. It uses BoringSSL if netty-tcnative is present and may be loaded, and otherwise the JDK's own TLS.
 */
public final class TlsContexts {
    private static final SslProvider PROVIDER =
            Transport.mayLoadNativeCode() && OpenSsl.isAvailable() ? SslProvider.OPENSSL : SslProvider.JDK;

    private TlsContexts() {}

    public static String name() {
        return PROVIDER == SslProvider.JDK ? "JDK" : OpenSsl.versionString();
    }

    /** Returns a context for the JIT warm-up's server, with a key that is generated now and is never stored. */
    public static SslContext forLoopbackServer(boolean http2) throws IOException {
        try {
            ThrowawayCertificate made = ThrowawayCertificate.make();
            return SslContextBuilder.forServer(made.key(), made.certificate())
                    .sslProvider(PROVIDER)
                    .applicationProtocolConfig(alpnConfig(http2))
                    .build();
        } catch (GeneralSecurityException e) {
            throw new IOException(Text.reason(e), e);
        }
    }

    public static SslContext forEndpoint(EndpointSpec endpoint) {
        SslContextBuilder tls = SslContextBuilder.forClient()
                .sslProvider(PROVIDER)
                .applicationProtocolConfig(alpnConfig(endpoint.http2()));
        try {
            tls.endpointIdentificationAlgorithm(endpoint.insecure() ? null : "HTTPS");
        } catch (NoSuchMethodError e) {
            throw new EndpointRefusal(
                    false,
                    "TLS needs Netty 4.1.112 or later, which can check a server's name, and an older one is on the class path; raise the version that your BOM gives it");
        }
        if (endpoint.insecure()) {
            tls.trustManager(InsecureTrustManagerFactory.INSTANCE);
        } else if (endpoint.trustStore() != null) {
            trust(tls, endpoint.trustStore());
        }
        Optional.ofNullable(endpoint.clientCertificate())
                .or(TlsContexts::keyStoreOfJvm)
                .ifPresent(file -> useClientCertificate(tls, file));
        try {
            return tls.build();
        } catch (SSLException e) {
            throw new EndpointRefusal(
                    false,
                    "Cannot set TLS up: " + Text.reason(e)
                            + ". Check the certificates, and any javax.net.ssl properties");
        }
    }

    private static @Nullable ApplicationProtocolConfig alpnConfig(boolean http2) {
        return !http2
                ? null
                : new ApplicationProtocolConfig(
                        ApplicationProtocolConfig.Protocol.ALPN,
                        ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                        ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                        ApplicationProtocolNames.HTTP_2,
                        ApplicationProtocolNames.HTTP_1_1);
    }

    /**
     * Returns the key store that the JVM's system properties name. The JDK finds its trust store by itself, but reads
     * the key store only for its own default context.
     */
    private static Optional<KeyFile> keyStoreOfJvm() {
        return Optional.ofNullable(System.getProperty("javax.net.ssl.keyStore"))
                .filter(name -> !name.isEmpty() && !name.equals("NONE"))
                .map(name -> new KeyFile(
                        Path.of(name),
                        null,
                        System.getProperty("javax.net.ssl.keyStorePassword", "").toCharArray()));
    }

    private static void trust(SslContextBuilder tls, KeyFile file) {
        try {
            if (file.password() == null) {
                tls.trustManager(contents(file.path()));
            } else {
                TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
                trust.init(KeyStore.getInstance(file.path().toFile(), file.password()));
                tls.trustManager(trust);
            }
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new EndpointRefusal(
                    false,
                    "Cannot use the trust store " + file.path() + ": " + Text.reason(e)
                            + ". Give a PEM file of certificates, or a PKCS #12 or JKS store with its password");
        }
    }

    private static void useClientCertificate(SslContextBuilder tls, KeyFile file) {
        try {
            if (file.privateKey() != null) {
                tls.keyManager(contents(file.path()), contents(file.privateKey()));
            } else {
                KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
                keys.init(KeyStore.getInstance(file.path().toFile(), file.password()), file.password());
                tls.keyManager(keys);
            }
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new EndpointRefusal(
                    false,
                    "Cannot use the client certificate " + file.path()
                            + (file.privateKey() == null ? "" : " with the key " + file.privateKey()) + ": "
                            + Text.reason(e)
                            + ". Give PEM with an unencrypted PKCS #8 key (openssl pkcs8 -topk8 -nocrypt writes one), or a PKCS #12 or JKS store with its password");
        }
    }

    private static InputStream contents(Path file) throws IOException {
        return new ByteArrayInputStream(Files.readAllBytes(file));
    }
}
