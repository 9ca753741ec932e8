package dev.streamgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.bench.Results;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LlamaCpp;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.server.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** llama.cpp in real containers. .ci/real makes the images, in a store of its own that holds nothing else. */
@Tag("podman")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class RealPodmanTest {
    /** It is stored under docker.io, and its PATH leads to llama.cpp. */
    private static final String PLAIN = "streamgauge-test/plain";

    /** It is stored under localhost, and only its BASH_ENV file leads to llama.cpp. */
    private static final String WITH_STARTUP_FILE = "streamgauge-test/startup-file";

    @TempDir
    Path folder;

    private static String containers() {
        return Uncheck.get(
                () -> Programs.output(System.getenv(), "podman", "ps", "--all", "--format", "{{.Names}} {{.State}}"));
    }

    @AfterEach
    void noContainerIsLeft() {
        assertThat(Waits.until(() -> containers().isBlank(), Duration.ofSeconds(40)))
                .as(RealPodmanTest::containers)
                .isTrue();
    }

    private Path recipe(String image, Path model, String arguments, int requests) throws IOException {
        return Files.writeString(folder.resolve("r.yaml"), """
                forks: 1
                warmup-iterations: 0
                iterations: 1
                servers:
                  llama:
                    engine: llama.cpp
                    model: "%s"
                    args: -c 512 -np 1 -t 1 --offline --no-cache-prompt %s
                    image: %s
                    runtime: podman
                    run-args: [-v, "%4$s:%4$s:ro"]
                    env: {HF_HOME: "%5$s"}
                workloads:
                  short: {random-input-len: 8, random-output-len: 8, max-concurrency: 1, num-prompts: %6$d}
                """.formatted(
                        model, arguments, image, RealEngines.installed("llama"), folder.resolve("hub"), requests));
    }

    private static Path model() {
        return RealEngines.installed("gguf/smol.gguf");
    }

    private RunResult measured(Path recipe) throws IOException {
        Call call = Call.of("run", recipe, "--out", folder.resolve("out"));
        assertThat(call.status()).as(call.err()).isZero();
        return RealEngines.checked(
                Results.load(folder.resolve("out")).point().runs().get(0));
    }

    @Test
    void aRecipeRunsWithItsModelAndTemplateMounted() throws IOException {
        Path template =
                Files.writeString(folder.resolve("chat.jinja"), "{% for m in messages %}{{ m.content }}{% endfor %}");
        Path recipe = recipe(
                PLAIN,
                model(),
                "--jinja --chat-template-file " + Path.of("").toAbsolutePath().relativize(template),
                2);

        assertThat(Call.of("doctor", recipe).out())
                .containsPattern("ok +runtime +podman")
                .containsPattern("ok +image ");
        assertThat(measured(recipe).metadata())
                .containsEntry("server.image", "docker.io/" + PLAIN)
                .hasEntrySatisfying("server.imageId", id -> assertThat(id).matches("\\p{XDigit}{64}"))
                .hasEntrySatisfying(
                        "server.command", command -> assertThat(command).contains("--entrypoint llama-server"));
    }

    @Test
    void aSnapshotsWeightsOpenThroughBothOfTheirLinks() throws IOException {
        Path cache = folder.resolve("cache");
        Files.copy(model(), Files.createDirectories(cache.resolve("blobs/ab")).resolve("abcd"));
        Files.createSymbolicLink(
                Files.createDirectories(cache.resolve("models--a--b/blobs")).resolve("etag"),
                Path.of("../../blobs/ab/abcd"));
        Path weights = Files.createDirectories(cache.resolve("models--a--b/snapshots/1"))
                .resolve("smol.gguf");
        Files.createSymbolicLink(weights, Path.of("../../blobs/etag"));

        assertThat(measured(recipe(PLAIN, weights, "", 1)).outputTokens()).isEqualTo(8);
    }

    @Test
    void ourOwnImageMeasuresAndSavesWithOnlyARuntime() throws IOException, InterruptedException {
        Process run = new ProcessBuilder(("podman run --rm --network host -v " + folder
                                + ":/data streamgauge-test/ours bench serve --simulate --num-prompts 8 --random-output-len 4 --out results")
                        .split(" "))
                .redirectErrorStream(true)
                .start();
        String output = new String(run.getInputStream().readAllBytes(), UTF_8);

        assertThat(run.waitFor()).as(output).isZero();
        assertThat(RunResult.load(folder.resolve("results")
                                .toFile()
                                .listFiles()[0]
                                .toPath())
                        .outputTokens())
                .isEqualTo(32);
    }

    @Test
    void anImagesShellStartupFileIsRead() throws IOException {
        assertThat(measured(recipe(WITH_STARTUP_FILE, model(), "", 1)).metadata())
                .contains(entry("server.image", WITH_STARTUP_FILE), entry("server.imageStartupFile", "/etc/startup"));
    }

    @Test
    void aFailedStartGivesItsCause() throws IOException {
        Call call = Call.of("run", recipe(PLAIN, model(), "--no-such-flag", 1), "--out", folder.resolve("out"));

        assertThat(call.status()).isEqualTo(1);
        assertThat(call.err()).contains("before it was ready", "does not know a flag");
    }

    @ParameterizedTest
    @CsvSource({"INT, 1", "KILL, 137"})
    void aSignalToTheCommandEndsItsContainer(String signal, int status) throws IOException, InterruptedException {
        Path log = folder.resolve("log");
        List<String> words = List.of(
                "run",
                recipe(PLAIN, model(), "", 200).toString(),
                "--out",
                folder.resolve("out").toString());
        // A shell has its background jobs ignore INT, and this test may be below one.
        Process command = new ProcessBuilder(
                        Copies.joined(List.of("env", "--default-signal=INT"), StandIn.javaCommand(Main.class), words))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(Waits.until(
                            () -> Uncheck.get(() -> Files.readString(log)).contains("is ready"), Duration.ofMinutes(2)))
                    .isTrue();
            assertThat(containers()).containsPattern("streamgauge-\\S+ (running|Up)");
            Programs.output(System.getenv(), "sh", "-c", "kill -" + signal + " " + command.pid());

            assertThat(command.waitFor()).as(Files.readString(log)).isEqualTo(status);
        } finally {
            command.destroyForcibly();
        }
    }

    /** The wrapper does what rocprofv3 does on TERM: it tells no child, waits for them all, and then writes its file. */
    @Test
    void underAProfilerEveryProcessInTheContainerGetsTerm() {
        Path written = folder.resolve("written");
        LlamaCpp server = LlamaCpp.serve(model())
                .args("-c", "512", "-t", "1", "--offline")
                .env("HF_HOME", folder.resolve("hub").toString())
                .in(Place.podman(PLAIN).runArgs("-v", "%1$s:%1$s:ro".formatted(RealEngines.installed("llama"))))
                .stopGrace(Duration.ofSeconds(60));
        LaunchSpec profiled = Specs.of(server)
                .withWrapper(List.of(
                        "/bin/bash",
                        "-c",
                        "trap 'wait; echo flushed >\"$0\"; exit' TERM; \"$@\" & wait",
                        written.toString()))
                .withFlushesOnExit(true)
                .plusMount(folder);

        Launchers.of(profiled).start().close();

        assertThat(written).hasContent("flushed");
    }
}
