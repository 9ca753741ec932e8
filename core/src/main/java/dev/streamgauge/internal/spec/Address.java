package dev.streamgauge.internal.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the parts of the URL of a server or a proxy. It parses the URL itself, because {@link URI} refuses the
 * underscores that container names have. It also turns a user and password in the URL into a Basic authorization
 * header, and lists the forms of the password that must be redacted.
 */
public record Address(boolean tls, @Nullable String userInfo, String host, int port, String path) {
    private static final Pattern URL_PARTS =
            Pattern.compile("(?i)(https?)://(?:([^/]*)@)?(\\[[0-9a-f:.]+]|[\\w.-]+)(?::(\\d{1,5}))?(/[!-~&&[^?#]]*)?");

    public static Address parse(String setting, String url) {
        Matcher parts = URL_PARTS.matcher(Checks.notNull(setting, url).strip());
        boolean tls = parts.matches() && parts.group(1).equalsIgnoreCase("https");
        int port = 0;
        if (parts.matches()) {
            int defaultPort = tls ? 443 : 80;
            port = parts.group(4) != null ? Integer.parseInt(parts.group(4)) : defaultPort;
        }
        if (port < 1 || port > 65_535) {
            String shown = url.replaceFirst("(?s)^(\\w+://)?.*@", "$1").replaceFirst("\\?.*", "?...");
            throw new IllegalArgumentException(
                    setting + " is \"" + Text.oneLine(shown, 200)
                            + "\"; use http:// or https://, a host, and any port and path, as in http://localhost:8000. A query goes in the route");
        }
        String path = parts.group(5) == null ? "" : parts.group(5).replaceFirst("/+$", "");
        return new Address(tls, parts.group(2), parts.group(3), port, path);
    }

    public String authority() {
        return port == (tls ? 443 : 80) ? host : host + ":" + port;
    }

    public String origin() {
        return (tls ? "https://" : "http://") + authority();
    }

    /** Returns the host without the brackets of an IPv6 address. */
    public String bareHost() {
        return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
    }

    public Optional<String> basicAuthorization() {
        return plainUserInfo().map(plain -> "Basic " + Base64.getEncoder().encodeToString(plain.getBytes(UTF_8)));
    }

    /** Every form in which a server could echo the password. */
    Stream<String> secrets() {
        Stream<String> passwords = Stream.concat(Stream.ofNullable(userInfo), plainUserInfo().stream())
                .map(both -> both.substring(both.indexOf(':') + 1));
        return Stream.concat(passwords, basicAuthorization().stream());
    }

    private Optional<String> plainUserInfo() {
        return Optional.ofNullable(userInfo).map(Address::decoded);
    }

    /** A plus, and a percent sign that starts no escape, stay as they are. */
    static String decoded(String encoded) {
        return URLDecoder.decode(encoded.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
    }

    @Override
    public String toString() {
        return origin() + path;
    }
}
