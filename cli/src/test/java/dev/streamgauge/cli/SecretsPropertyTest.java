package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.load.ScriptedServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random secrets go in every place that takes one, and none may appear in anything that is printed or stored. */
class SecretsPropertyTest {
    private static final String ANY = ",@&=:/+ \"'\\%#?;{}$-";
    private static final String IN_A_PASSWORD = ",@&=:+\"'%;$-";
    private static final String IN_A_QUERY = ",@=:/+%;$-";
    private static final String SMALL =
            " --model m --num-prompts 4 --random-input-len 4 --random-output-len 1 --max-failure-rate 100%";

    @TempDir
    Path folder;

    private Random random;

    /** The runs of letters in each secret, with the place that it was put in. Any one of them is a leak. */
    private final Map<String, String> planted = new HashMap<>();

    private final StringBuilder written = new StringBuilder();

    private String secret(String place, String punctuation) {
        StringBuilder secret = new StringBuilder();
        for (int part = 0; part < 4; part++) {
            String letters =
                    random.ints(7, 'g', 'z' + 1).mapToObj(Character::toString).collect(Collectors.joining());
            planted.put(letters, place);
            secret.append(part == 0 ? "" : punctuation.charAt(random.nextInt(punctuation.length())))
                    .append(letters);
        }
        return secret.toString();
    }

    /** Every other reply is a refusal that quotes the whole request. */
    private static ScriptedServer echoingServer() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        return ScriptedServer.completions(call -> {
            if (calls.incrementAndGet() % 2 == 1) {
                call.write(ScriptedServer.GOOD_STREAM);
            } else {
                String quoted = List.of(call.line(), call.headers().toString(), call.body())
                        .get(calls.get() / 2 % 3);
                call.reply(400, Json.toText(Map.of("error", Map.of("message", quoted))));
            }
        });
    }

    private Call run(String words, List<?> more) {
        Call call = Call.in(Map.of("OPENAI_API_KEY", secret("OPENAI_API_KEY", ",@=:/+")), false, words, more.toArray());
        written.append(call.out()).append(call.err());
        return call;
    }

    private void succeeds(String words, List<?> more) {
        Call call = run(words, more);
        assertThat(call.status()).as(call.err()).isZero();
    }

    private void assertNothingLeaked(Path results) throws IOException {
        for (String format : List.of("text", "html", "json", "markdown", "csv")) {
            succeeds("report --format " + format, List.of(results));
        }
        try (Stream<Path> files = Files.walk(results)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                written.append(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        assertThat(written).contains("redacted");
        assertThat(planted.entrySet().stream()
                        .filter(part -> written.indexOf(part.getKey()) >= 0)
                        .map(part -> {
                            int at = written.indexOf(part.getKey());
                            return part.getValue() + " in ..." + written.substring(Math.max(0, at - 100), at + 7);
                        }))
                .isEmpty();
    }

    private String body() {
        return Json.toText(Map.of(
                "authorization",
                "Bearer " + secret("a body's field", ANY),
                "more",
                Map.of("credentials", Map.of("login", secret("a nested field", ANY)))));
    }

    private List<String> flagsOfALoad(ScriptedServer server) {
        return List.of(
                "--base-url",
                server.url().replace("://", "://me:" + secret("a URL's password", IN_A_PASSWORD) + "@"),
                "--replica",
                server.url()
                        .replace(
                                "://127.0.0.1",
                                "://me:" + secret("a replica's password", IN_A_PASSWORD) + "@localhost"),
                "--endpoint",
                "/v1/completions?api-version=2024-10-21&code=" + secret("?code=", IN_A_QUERY) + "&sig="
                        + secret("?sig=", IN_A_QUERY),
                "--header",
                "X-Team=" + secret("a header", ANY),
                "X-Other=" + secret("a second header", ANY),
                "--metadata",
                "hf_token=" + secret("metadata", ANY),
                "source=https://me:" + secret("a URL in metadata", IN_A_PASSWORD) + "@example.com/x",
                "--chat-template-kwargs",
                Json.toText(Map.of("api_key", secret("template arguments", ANY))));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void noneOfALoadsSecretsIsWritten(int seed) throws IOException {
        random = new Random(seed);
        Path results = folder.resolve("results");
        try (ScriptedServer server = echoingServer()) {
            List<String> plain = Copies.joined(
                    flagsOfALoad(server),
                    List.of(
                            "--extra-body",
                            body(),
                            "--api-key-command",
                            "echo " + ShellWords.quote(secret("the key's command", ",@=:/+"))));
            List<String> mix = Copies.joined(
                    flagsOfALoad(server),
                    List.of(
                            "--mix",
                            "a="
                                    + ShellWords.line(List.of(
                                            "--header",
                                            "X-Team=" + secret("a header in a mix", ANY),
                                            "--extra-body",
                                            body())),
                            "--mix=b=--header=" + ShellWords.quote("X-Team=" + secret("an attached header", ANY))));

            for (List<String> flags : List.of(plain, mix)) {
                succeeds(
                        "bench serve --skip-checks --save-result --save-detailed --result-dir "
                                + results.resolve("vllm") + " --out " + results + SMALL,
                        flags);
                succeeds("bench serve --dry-run" + SMALL, flags);
                succeeds("submit --dry-run --program sg --nodes 2 -- bench serve --out " + results + SMALL, flags);
            }
            run(
                    "bench serve --skip-checks --sweep-max-concurrency 1,2 --out " + results.resolve("sweep") + SMALL,
                    plain);
            run("bench serve" + SMALL, plain);
        }
        run("bench serve --proxy", List.of("http://me:" + secret("a proxy that is refused", ANY) + "@proxy:99999"));
        run("bench serve --extra-body", List.of(body() + " }"));

        assertNothingLeaked(results);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void noneOfARecipesSecretsIsWritten(int seed) throws IOException {
        random = new Random(seed);
        Path results = folder.resolve("results");
        List<String> arguments = List.of(
                "--api-key",
                secret("a first key", ANY),
                secret("a second key", ANY),
                "--hf-token=" + secret("an attached token", ANY),
                "--otlp-traces-endpoint",
                "https://me:" + secret("a server's URL", IN_A_PASSWORD) + "@example.com/?sig="
                        + secret("a server's query", IN_A_QUERY),
                "--model-loader-extra-config",
                body());
        Map<String, String> variables = Map.of(
                "HF_TOKEN",
                secret("a variable", ANY),
                "HTTPS_PROXY",
                "http://me:" + secret("a proxy", IN_A_PASSWORD) + "@proxy:3128");
        Path yaml = Files.writeString(
                folder.resolve("r.yaml"),
                Json.toIndentedText(Map.of(
                                "forks",
                                1,
                                "iterations",
                                1,
                                "warmup-iterations",
                                0,
                                "servers",
                                Map.of(
                                        "a",
                                                Map.of(
                                                        "engine", "vllm", "model", "m", "args", arguments, "env",
                                                        variables),
                                        "b",
                                                Map.of(
                                                        "engine",
                                                        "trtllm",
                                                        "model",
                                                        "m",
                                                        "options",
                                                        Map.of("store", Map.of("password", secret("an option", ANY))),
                                                        "image",
                                                        "i",
                                                        "run-args",
                                                        List.of(
                                                                "-e",
                                                                "AWS_SECRET_ACCESS_KEY="
                                                                        + secret("a container's variable", ANY)))),
                                "workloads",
                                Map.of(
                                        "w",
                                        Map.of(
                                                "num-prompts",
                                                2,
                                                "random-input-len",
                                                4,
                                                "random-output-len",
                                                1,
                                                "extra-body",
                                                body(),
                                                "header",
                                                "X-Team=" + secret("a workload's header", ANY)))))
                        .replace("${", "$${"));
        Path script = Files.writeString(
                folder.resolve("s.sh"),
                String.join(
                        "\n",
                        "export HF_TOKEN=" + ShellWords.quote(secret("an exported variable", ANY)),
                        "huggingface-cli login --token " + ShellWords.quote(secret("an ignored line", ANY)),
                        "vllm serve m " + ShellWords.line(arguments),
                        "vllm bench serve --model m --num-prompts 2 --random-input-len 4 --random-output-len 1 --extra-body "
                                + ShellWords.quote(body())));
        List<String> flags = List.of(
                "--env",
                "MY_PASSWORD=" + secret("--env", ANY),
                "--server-arg=" + ShellWords.line(List.of("--ssl-keyfile-password", secret("--server-arg", ANY))),
                "--server-arg=--admin-api-key",
                "--server-arg",
                ShellWords.quote(secret("a --server-arg of its own", ANY)));

        for (Path recipe : List.of(yaml, script)) {
            List<Object> all = Copies.joined(flags, List.of(recipe));
            succeeds("run --dry-run", all);
            succeeds("run --dry-run --json", all);
            succeeds("run --simulate --out " + results.resolve(recipe.getFileName() + ".out"), all);
            succeeds("submit --dry-run --program sg -- run --out " + results, all);
        }

        assertNothingLeaked(results);
    }
}
