package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.RunningServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two llama.cpp servers behind nginx, which wants a client certificate and speaks HTTP/2. */
@Tag("gateway")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class RealGatewayTest {
    private static final String CONFIGURATION = """
            user root root; daemon off; master_process off; pid nginx.pid; error_log stderr;
            events {}
            http {
              log_format seen '$server_protocol $ssl_client_verify $upstream_addr $status $http_x_request_id';
              access_log access.log seen;
              client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
              limit_req_zone $server_port zone=few:1m rate=1r/s;
              limit_req_status 429;
              upstream llamas { server FIRST; server SECOND; }
              server {
                listen 127.0.0.1:SECURE ssl;
                listen 127.0.0.1:PLAIN;
                http2 on;
                keepalive_requests 3;
                ssl_certificate server.pem; ssl_certificate_key server.key;
                ssl_client_certificate client.pem; ssl_verify_client on;
                proxy_http_version 1.1;
                    # llama.cpp closes after a stream without saying so, and nginx answers 502 if it reuses that connection.
                    proxy_set_header Connection close;
                proxy_buffering off;
                location / { proxy_pass http://llamas; }
                location /limited/v1/completions { limit_req zone=few; add_header Retry-After 1 always; proxy_pass http://llamas/v1/completions; }
                location /buffered/ { proxy_buffering on; proxy_buffer_size 64k; proxy_buffers 8 64k; proxy_http_version 1.0; proxy_ignore_headers X-Accel-Buffering; proxy_pass http://llamas/; }
              }
            }
            """;

    @TempDir
    static Path folder;

    private static RunningServer first;
    private static RunningServer second;
    private static Process nginx;
    private static int securePort;
    private static int plainPort;

    private static void openssl(String words) throws Exception {
        assertThat(new ProcessBuilder((RealEngines.installed("nginx/bin/openssl") + " " + words).split(" "))
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
    }

    @BeforeAll
    static void start() throws Exception {
        for (String name : List.of("server", "client")) {
            openssl(
                    "req -x509 -newkey rsa:2048 -nodes -subj /CN=%1$s -addext subjectAltName=IP:127.0.0.1 -keyout %1$s.key -out %1$s.pem"
                            .formatted(name));
        }
        openssl("pkcs12 -export -in client.pem -inkey client.key -passout pass:changeit -out client.p12");
        first = RealEngines.llama().logFolder(folder).start();
        second = RealEngines.llama().logFolder(folder).start();
        securePort = RealEngines.freePort();
        plainPort = RealEngines.freePort();
        Files.writeString(
                folder.resolve("nginx.conf"),
                CONFIGURATION
                        .replace("FIRST", authority(first))
                        .replace("SECOND", authority(second))
                        .replace("SECURE", "" + securePort)
                        .replace("PLAIN", "" + plainPort));
        nginx = new ProcessBuilder(
                        RealEngines.installed("nginx/bin/nginx").toString(),
                        "-p",
                        folder + "/",
                        "-c",
                        "nginx.conf",
                        "-e",
                        "error.log")
                .inheritIO()
                .start();
        RealEngines.awaitPort(securePort);
    }

    private static String authority(RunningServer server) {
        return server.endpoint().url().replace("http://", "");
    }

    @AfterAll
    static void stop() {
        Stream.ofNullable(nginx).forEach(Process::destroy);
        Stream.of(first, second).filter(Objects::nonNull).forEach(RunningServer::close);
    }

    private static Call through(String flags, Object... more) {
        Call call = Call.in(
                Map.of("STREAMGAUGE_KEYSTORE_PASSWORD", "changeit"),
                false,
                "bench serve --disable-tqdm --model smol --random-input-len 8 --random-output-len 16 --trust-store "
                        + folder.resolve("server.pem") + " --base-url https://127.0.0.1:" + securePort + " " + flags,
                more);
        System.out.println(call.out());
        return call;
    }

    private static Call withCertificate(String flags) {
        return through(
                flags, "--client-cert", folder.resolve("client.pem"), "--client-key", folder.resolve("client.key"));
    }

    @Test
    void http2WithACertificateReachesBothUpstreamsAndOutlivesEachConnection() throws IOException {
        Call call = withCertificate("--http2 --num-prompts 12 --max-concurrency 4 --request-id-prefix both-");
        List<String> logged = Files.readAllLines(folder.resolve("access.log")).stream()
                .filter(line -> line.contains("both-"))
                .toList();

        assertThat(call.row("Total generated tokens")).as(call.err()).isEqualTo("192");
        assertThat(call.out()).doesNotContain("buffered-events");
        assertThat(logged)
                .hasSize(12)
                .allMatch(line -> line.startsWith("HTTP/2.0 SUCCESS"))
                .anyMatch(line -> line.contains(authority(first)))
                .anyMatch(line -> line.contains(authority(second)));
    }

    @Test
    void aStoreServesAsWellAndWithNoCertificateTheFixIsNamed() {
        assertThat(through("--num-prompts 1 --backend anthropic-messages --client-cert", folder.resolve("client.p12"))
                        .status())
                .isZero();
        assertThat(through("--num-prompts 1").err()).contains("--client-cert");
        assertThat(through("--num-prompts 1 --http2").err()).contains("--client-cert");
    }

    @Test
    void h2cNeedsNoTls() {
        assertThat(through("--num-prompts 2 --http2 --base-url http://127.0.0.1:" + plainPort)
                        .row("Total generated tokens"))
                .isEqualTo("32");
    }

    @Test
    void theRateLimitIsItsOwnFigureAndRetriesGetThrough() {
        String limited = "--http2 --num-prompts 3 --endpoint /limited/v1/completions";
        Call refused = withCertificate(limited);
        Call retried = withCertificate(limited + " --retries 8");

        assertThat(refused.row("Throttled attempts")).isEqualTo("2");
        assertThat(refused.out()).contains("Retry-After was 1");
        assertThat(retried.row("Successful requests")).isEqualTo("3");
        assertThat(Double.parseDouble(retried.row("P99 TTFT (ms)"))).isGreaterThan(1900);
    }

    @Test
    void bufferingIsNoticed() {
        assertThat(withCertificate("--num-prompts 2 --endpoint /buffered/v1/completions")
                        .out())
                .contains("[buffered-events] 2 of 2");
    }
}
