package dev.streamgauge.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.engine.VllmEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a container is given, as its plan shows it. */
class ContainerPlanTest {
    @TempDir
    Path folder;

    private static List<String> mounts(EngineLauncher<?> engine, Place place) {
        List<String> command = engine.in(place).plan().command();
        return IntStream.range(1, command.size())
                .filter(at -> command.get(at - 1).equals("-v"))
                .mapToObj(command::get)
                .filter(volume -> !volume.contains(":/root/.cache/huggingface"))
                .map(volume -> volume.split(":")[0])
                .toList();
    }

    private static List<String> mounts(EngineLauncher<?> engine) {
        return mounts(engine, Place.docker("image"));
    }

    @Test
    void aSnapshotComesWithItsOwnBlobsAndTheSharedOnes() throws IOException {
        Path snapshot = Files.createDirectories(folder.resolve("models--a--b/snapshots/1"));
        Files.createDirectories(folder.resolve("blobs"));

        assertThat(mounts(Vllm.serve(snapshot.toString())))
                .containsExactly(folder + "/models--a--b", folder + "/blobs");
    }

    @Test
    void weightsThatAreLinksComeWithTheirTargets() throws IOException {
        Path model = Files.createDirectories(folder.resolve("model"));
        Files.createSymbolicLink(model.resolve("w.safetensors"), Path.of("../w"));
        Files.createFile(folder.resolve("w"));

        assertThat(mounts(Vllm.serve(model.toString()))).containsExactly(model.toString(), folder + "/w");
    }

    @Test
    void everyLocalFileThatAnArgumentNamesIsMountedOnce() throws IOException {
        Path draft = Files.createDirectories(folder.resolve("draft"));
        Path template = Files.createFile(folder.resolve("chat.jinja"));
        Path here = Path.of("").toAbsolutePath();
        Vllm vllm = Vllm.serve("org/m")
                .args("--speculative-config", "{\"model\": \"" + here.relativize(draft) + "\"}")
                .args(
                        "--chat-template=" + here.relativize(template),
                        "--download-dir",
                        "/tmp",
                        "--ssl-ca-certs",
                        "/etc/hosts")
                .args("--served-model-name", "src", "--tool-parser-plugin", "/only/in/the/image.py");

        assertThat(mounts(vllm)).containsExactly(draft.toString(), template.toString());
        assertThat(vllm.in(Place.docker("image")).plan().command())
                .contains("{\"model\": \"" + draft + "\"}", "--chat-template=" + template, "src");
        assertThat(mounts(vllm, Place.docker("image").mount(folder))).containsExactly(folder.toString());
    }

    @Test
    void theHubsOtherVariablesAndAProxyReachIt() throws IOException {
        Path token = Files.createFile(folder.resolve("token"));
        Vllm vllm =
                Vllm.serve("org/m").env("HF_TOKEN_PATH", token.toString()).env("HUGGINGFACE_HUB_CACHE", "/old/cache");

        assertThat(mounts(vllm)).containsExactly(token.toString());
        assertThat(vllm.in(Place.docker("image")).plan().command())
                .contains("/old/cache:/root/.cache/huggingface/hub")
                .doesNotContain("HUGGINGFACE_HUB_CACHE");
        LaunchBuilder launch = new LaunchBuilder(
                new VllmEngine(), "m", "::1", 1, Map.of("HTTPS_PROXY", "http://u:p@proxy", "OTHER", "1"));
        new ContainerLocation("docker", "image", List.of()).wrap(launch, null, "name");
        assertThat(launch.command()).containsSequence("-e", "HTTPS_PROXY").doesNotContain("OTHER");
    }

    @ParameterizedTest
    @CsvSource({
        "vllm/vllm-openai-rocm:v0.17.0, docker.io/vllm/vllm-openai-rocm:v0.17.0",
        "quay.io/a/b, quay.io/a/b",
        "registry:5000/b, registry:5000/b",
        "localhost/mine, localhost/mine",
        "mine, mine"
    })
    void podmanIsToldTheRegistry(String typed, String run) {
        assertThat(Vllm.serve("m").in(Place.podman(typed)).plan().command()).containsSequence("vllm", run, "serve");
        assertThat(Vllm.serve("m").in(Place.docker(typed)).plan().command()).containsSequence("vllm", typed, "serve");
    }
}
