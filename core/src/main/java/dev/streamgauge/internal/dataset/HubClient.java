package dev.streamgauge.internal.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Downloads a model's files, such as its tokenizer, from the Hugging Face Hub. These requests are not measured, so
 * unlike the load they go through the proxy that the environment names.
 */
public record HubClient(HubCache cache) {
    private static final Pattern PROXY = Pattern.compile("(?:\\w+://)?(?:([^:]*):(.*)@)?([^/:@]+)(?::(\\d{1,5}))?/?");
    private static final int CONNECT_MILLIS = 3_000;
    private static final int READ_MILLIS = 8_000;
    private static final int MAX_REDIRECTS = 5;

    /** Signals that the Hub was reached but did not give the file. */
    public static final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        /** Whether asking again would get the same answer. */
        public final boolean isFinal;

        Refused(int status, String file) {
            super("the Hub answered " + status
                    + switch (status) {
                        case 401, 403 ->
                            ", so the name is wrong or the model is gated (accept its licence on the Hub and set HF_TOKEN)";
                        case 429 -> ", its rate limit (wait five minutes, or set HF_TOKEN for a higher one)";
                        default -> " for its " + file;
                    });
            this.isFinal = status == 401 || status == 403 || status == 404;
        }
    }

    /** Holds a downloaded file and the ETag of its version. The ETag is empty if the Hub gave none. */
    @SuppressWarnings("ArrayRecordComponent") // Nothing compares two.
    record Download(byte[] body, String entityTag) {}

    public byte[] fetch(String model, String revision, String file) throws IOException {
        return fetchIfChanged(model, revision, file, "").orElseThrow().body();
    }

    /**
     * Fetches the file, or returns empty if the file still has this ETag. With an empty ETag the file is always
     * fetched.
     */
    Optional<Download> fetchIfChanged(String model, String revision, String file, String entityTag) throws IOException {
        String hub =
                cache.variable("HF_ENDPOINT").orElse("https://huggingface.co").replaceAll("/+$", "");
        URI first = URI.create(hub + "/" + model + "/resolve/" + URLEncoder.encode(revision, UTF_8) + "/" + file);
        URI uri = first;
        for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
            // Redirects lead to other hosts, which must not see the token. They are followed by hand because
            // java.net.http on Java 17 sends the Authorization header on to whichever host a redirect names.
            boolean sameOrigin = first.resolve("/").equals(uri.resolve("/"));
            HttpURLConnection connection = connect(uri, sameOrigin ? cache.token() : Optional.empty());
            try {
                if (!entityTag.isEmpty()) {
                    connection.setRequestProperty("If-None-Match", entityTag);
                }
                int status = connection.getResponseCode();
                String location = connection.getHeaderField("Location");
                if (status == 200) {
                    try (InputStream in = connection.getInputStream()) {
                        return Optional.of(new Download(
                                in.readAllBytes(), Objects.toString(connection.getHeaderField("ETag"), "")));
                    }
                } else if (status == 304 && !entityTag.isEmpty()) {
                    return Optional.empty();
                } else if (status == 407) {
                    throw new IOException("the proxy wants credentials; put them in HTTPS_PROXY, and start the JVM with"
                            + " -Djdk.http.auth.tunneling.disabledSchemes= so that it may send them");
                } else if (status / 100 != 3 || location == null) {
                    throw new Refused(status, file);
                }
                uri = uri.resolve(location);
            } finally {
                connection.disconnect();
            }
        }
        throw new IOException("too many redirects");
    }

    private HttpURLConnection connect(URI uri, Optional<String> token) throws IOException {
        Optional<MatchResult> proxy = proxyFor(uri);
        java.net.Proxy route = proxy.map(HubClient::routeThrough).orElse(java.net.Proxy.NO_PROXY);
        if (!(uri.toURL().openConnection(route) instanceof HttpURLConnection connection)) {
            throw new IOException("HF_ENDPOINT must start with http:// or https://");
        }
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(READ_MILLIS);
        connection.setInstanceFollowRedirects(false);
        proxy.filter(url -> url.group(1) != null).map(HubClient::credentialsOf).ifPresent(connection::setAuthenticator);
        token.ifPresent(value ->
                connection.setRequestProperty("Authorization", "Bearer " + Checks.headerValue("HF_TOKEN", value)));
        return connection;
    }

    private Optional<MatchResult> proxyFor(URI uri) {
        String exempt =
                cache.variable("NO_PROXY").or(() -> cache.variable("no_proxy")).orElse("");
        String host = String.valueOf(uri.getHost());
        boolean direct = Stream.of(exempt.split("[, ]+"))
                .anyMatch(end -> end.equals("*") || (!end.isEmpty() && host.endsWith(end)));
        return cache.variable("HTTPS_PROXY")
                .or(() -> cache.variable("https_proxy"))
                .filter(url -> !direct && "https".equals(uri.getScheme()))
                .map(PROXY::matcher)
                .filter(Matcher::matches)
                .map(Matcher::toMatchResult);
    }

    private static java.net.Proxy routeThrough(MatchResult proxy) {
        int port = proxy.group(4) == null ? 80 : Integer.parseInt(proxy.group(4));
        return new java.net.Proxy(java.net.Proxy.Type.HTTP, new InetSocketAddress(proxy.group(3), port));
    }

    private static Authenticator credentialsOf(MatchResult proxy) {
        // A plus sign, and a percent sign that starts no escape, stand for themselves.
        UnaryOperator<String> decoded = text ->
                URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
        PasswordAuthentication user = new PasswordAuthentication(
                decoded.apply(proxy.group(1)), decoded.apply(proxy.group(2)).toCharArray());
        // The JDK would try a refused password twenty times, which can lock an account.
        AtomicBoolean tried = new AtomicBoolean();
        return new Authenticator() {
            @Override
            protected @Nullable PasswordAuthentication getPasswordAuthentication() {
                return getRequestorType() == RequestorType.PROXY && !tried.getAndSet(true) ? user : null;
            }
        };
    }
}
