import static dev.streamgauge.junit.RunResultAssert.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.streamgauge.junit.ServerExtension;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.File;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Reaches each library whose version a host may force: Netty, Jackson, the Commons and JUnit. */
class LoadsTest {
    @RegisterExtension
    static ServerExtension server = ServerExtension.of(Simulator.create());

    @TempDir
    Path folder;

    @Test
    void aRunIsSavedAndRead() throws Exception {
        RunResult result =
                server.run(Workload.of(Dataset.random(64, 8)).requests(16).maxConcurrency(4));
        result.save(folder.resolve("run.json"));

        assertThat(result).hasNoFailures();
        assertEquals(128, RunResult.load(folder.resolve("run.json")).outputTokens());
    }

    @Test
    void aCompressedDatasetIsSent() throws Exception {
        assertThat(server.run(Workload.of(prompts()).requests(1))).hasNoFailures();
    }

    private Dataset prompts() throws Exception {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("prompts.jsonl.gz")))) {
            out.write("{\"prompt\": \"one two\", \"output_tokens\": 1}\n".getBytes());
        }
        return Dataset.jsonl(folder.resolve("prompts.jsonl.gz"));
    }

    @Test
    void tlsWorksOrSaysWhichNettyItNeeds() throws Exception {
        HttpsServer secure = secureServer();
        try {
            Endpoint endpoint = Endpoint.of(
                            "https://127.0.0.1:" + secure.getAddress().getPort())
                    .model("m")
                    .trustStore(Path.of("server.pem"));
            LoadTest test =
                    LoadTest.of(endpoint, Workload.of(prompts()).requests(1)).skipChecks();
            if (System.getenv("NETTY_IS_TOO_OLD_FOR_TLS") == null) {
                assertThat(test.run()).hasNoFailures();
            } else {
                String message = assertThrows(RuntimeException.class, test::run).getMessage();
                assertTrue(message.contains("TLS needs Netty 4.1."), message);
            }
        } finally {
            secure.stop(0);
        }
    }

    private static HttpsServer secureServer() throws Exception {
        char[] password = "password".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(new File("server.p12"), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        HttpsServer secure = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(context));
        secure.createContext("/v1/completions", exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write("data: {\"choices\":[{\"text\":\"a\",\"finish_reason\":\"length\"}]}\n\ndata: [DONE]\n\n"
                            .getBytes());
            exchange.close();
        });
        secure.start();
        return secure;
    }
}
