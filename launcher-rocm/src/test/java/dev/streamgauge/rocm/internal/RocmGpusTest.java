package dev.streamgauge.rocm.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.spi.Gpu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class RocmGpusTest {
    @TempDir
    Path folder;

    private static String eight(IntFunction<String> fields) {
        return IntStream.range(0, 8)
                .mapToObj(gpu -> "{\"gpu\": " + gpu + ", " + fields.apply(gpu) + "}")
                .collect(Collectors.joining(",", "{\"gpu_data\": [", "]}"));
    }

    /** HIP's card 7 is amd-smi's card 2. The neighbours are full and draw 700 W. */
    private Vllm onEightCards(int device) throws IOException {
        Files.writeString(
                folder.resolve("list"),
                eight(gpu -> "\"bdf\": \"0000:" + gpu + "5:00.0\", \"hip_id\": " + (gpu + 5) % 8));
        Files.writeString(
                folder.resolve("static"),
                "WARNING: [a notice]\n" + eight(gpu -> "\"asic\": {\"market_name\": \"MI300X\"}"));
        Files.writeString(
                folder.resolve("metric"),
                eight(gpu -> "\"mem_usage\": {\"total_vram\": {\"value\": 1000, \"unit\": \"MB\"}, \"used_vram\": "
                        + (gpu == 2 ? "USED" : "990") + "}, \"power\": {\"socket_power\": {\"value\": "
                        + (gpu == 2 ? 250 : 700) + "}}, \"usage\": \"N/A\""));
        // Our card fills when the engine starts, and is freed two readings after it has been told to stop.
        StandIn.script(folder, "amd-smi", """
                used=3
                [ ! -e "$NOTES/pids" ] || used=900
                case $(cat "$NOTES/calls" 2>/dev/null) in *TERM) echo >> "$NOTES/after"; [ "$(sed -n '$=' "$NOTES/after")" -lt 3 ] || used=4 ;; esac
                sed "s/USED/$used/" "$NOTES/$1"
                """);
        return StandIn.as(
                        "vllm", Vllm.serve("/no/model").version("0.17.0").on(Rocm.devices(device)), folder, "leisurely")
                .stopGrace(ofSeconds(30));
    }

    @Test
    void onlyTheServersOwnCardIsCheckedSampledAndWaitedFor() throws IOException {
        RunResult result;
        try (RunningServer server = onEightCards(7).start()) {
            result = server.run(StandIn.hello(2));
        }

        assertThat(result.metadata())
                .contains(entry("gpu.0", "MI300X at 0000:25:00.0, 1,000 MiB"), entry("server.gpus", "1"))
                .doesNotContainKey("gpu.1");
        assertThat(Stream.of(Metric.GPU_POWER, Metric.GPU_PEAK_MEMORY, Metric.TOKENS_PER_JOULE, Metric.TOKENS_PER_GPU))
                .map(metric -> result.scores().get(metric).orElseThrow())
                .containsExactly(250.0, 900.0, result.outputThroughput() / 250, result.totalThroughput());
        assertThat(StandIn.notes(folder, "after")).hasSize(3);
    }

    @Test
    void aBusyCardIsRefusedUnlessAllowed() throws IOException {
        assertThatThrownBy(onEightCards(2)::start)
                .hasMessageContainingAll("0000:55:00.0", "990 MiB in use", "allowBusyGpus()");
        assertThat(StandIn.notes(folder, "pids")).isEmpty();

        try (RunningServer server = onEightCards(2).allowBusyGpus().start()) {
            assertThat(server.findings().toString()).contains("already in use");
        }
    }

    @Test
    void tooFewCardsIsAMissingRequirement() throws IOException {
        assertThatThrownBy(onEightCards(8)::start)
                .isInstanceOfSatisfying(
                        LaunchException.class,
                        error -> assertThat(error.isMissingRequirement()).isTrue())
                .hasMessageContaining("needs 1 GPU, and 0");
    }

    @Test
    void withNoWorkingToolTheServerStartsWithANote() throws IOException {
        StandIn.script(folder, "amd-smi", "echo no driver >&2; exit 1");
        StandIn.script(folder, "rocm-smi", "echo nothing");

        try (RunningServer server = StandIn.as(
                        "vllm", Vllm.serve("m").version("0.17.0").on(Rocm.devices(7)), folder, "")
                .start()) {
            assertThat(server.findings())
                    .singleElement()
                    .asString()
                    .startsWith("note")
                    .contains("GPUs are unknown", "no driver", "rocm-smi printed no JSON");
        }
    }

    @Test
    void rocmSmisCardsAreOrderedByTheKernelDriverOrNotAtAll() throws IOException {
        StandIn.script(folder, "amd-smi", "exit 1");
        StandIn.script(folder, "rocm-smi", """
                echo '{"card0": {"PCI Bus": "0000:C3:00.0", "Unique ID": "0xab", "Card series": "MI100", "VRAM Total Memory (B)": "2097152",
                 "VRAM Total Used Memory (B)": "1048576", "GPU use (%)": "12", "Average Graphics Package Power (W)": "N/A",
                 "Current Socket Graphics Package Power (W)": "36.5"}, "card1": {"PCI Bus": "0000:03:00.0"}, "system": {}}'""");
        Function<Map<String, String>, RocmGpus> reader = masks -> {
            Map<String, String> environment = new HashMap<>(masks);
            environment.put("PATH", folder + "/bin");
            return new RocmGpus(environment, folder.resolve("kfd"));
        };
        assertThatThrownBy(reader.apply(Map.of())::visible).hasMessageContaining("in which order");

        Files.writeString(
                Files.createDirectories(folder.resolve("kfd/10")).resolve("properties"),
                "location_id 49920\ndomain 0\n");
        Files.writeString(
                Files.createDirectories(folder.resolve("kfd/9")).resolve("properties"), "location_id 768\ndomain 0\n");

        Gpu card = new Gpu(0, "GPU-00000000000000ab", "0000:c3:00.0", "MI100", 2, 1, 12, 36.5);
        assertThat(reader.apply(Map.of("HIP_VISIBLE_DEVICES", "1")).visible()).containsExactly(card);
        assertThat(reader.apply(Map.of("ROCR_VISIBLE_DEVICES", "GPU-00000000000000ab,0", "HIP_VISIBLE_DEVICES", "0"))
                        .visible())
                .containsExactly(card);
    }

    @Test
    void amdSmisOlderLayoutIsABareListAndAMissingFigureIsNotZero() throws IOException {
        RankedGpu card = new AmdSmi()
                .add(
                        "[{\"gpu\": 0, \"node_id\": 4, \"vram\": {\"size\": {\"value\": 192, \"unit\": \"GB\"}}, \"power\": {\"socket_power\": \"N/A\"}}]")
                .gpus()
                .get(0);

        assertThat(List.of(card.rank(), card.gpu().totalMib(), card.gpu().watts()))
                .containsExactly(4.0, 196_608.0, Double.NaN);
    }

    /** Two packages of two parts each, of which the first reports the power of both. */
    @ParameterizedTest
    @CsvSource({"MI250X, 0000:%d5:00.0, 1", "MI300X, 0000:%d5:00.%d, 2"})
    void powerIsCountedOnceForEachPackageAndNotAtAllForPartOfOne(String name, String address, int partsAtAnAddress)
            throws IOException {
        String cards = IntStream.range(0, 4)
                .mapToObj(gpu ->
                        "{\"gpu\": %d, \"hip_id\": %d, \"bdf\": \"%s\", \"asic\": {\"market_name\": \"%s\"}, \"power\": {\"socket_power\": %s}}"
                                .formatted(
                                        gpu,
                                        gpu,
                                        address.formatted(gpu / partsAtAnAddress, gpu % 2),
                                        name,
                                        gpu % 2 == 0 ? "500" : "\"N/A\""))
                .collect(Collectors.joining(",", "[", "]"));
        StandIn.script(folder, "amd-smi", "echo '" + cards + "'");
        RocmGpus reader = new RocmGpus(Map.of("PATH", folder + "/bin"), folder);
        List<Gpu> all = reader.visible();

        assertThat(reader.watts(all)).isEqualTo(1000);
        assertThat(reader.sharesAMeter(all.subList(2, 4))).isFalse();
        assertThat(reader.sharesAMeter(all.subList(0, 1))).isTrue();
        assertThat(reader.sharesAMeter(all.subList(1, 3))).isTrue();
    }

    @Test
    void dockerInASlurmJobGetsTheJobsCardByUuidOrAWarning() throws IOException {
        Vllm vllm = StandIn.as("vllm", Vllm.serve("m").version("0.17.0"), folder, "")
                .env("SLURM_JOB_ID", "7")
                .env("ROCR_VISIBLE_DEVICES", "0")
                .env("HF_HOME", folder.toString())
                .on(Rocm.allDevices())
                .in(Place.docker("image"));
        StandIn.script(
                folder,
                "docker",
                "[ $1 != run ] || { echo masks $ROCR_VISIBLE_DEVICES $HIP_VISIBLE_DEVICES; exit 1; }");
        StandIn.script(folder, "amd-smi", "echo '[{\"gpu\": 0, \"hip_uuid\": \"GPU-0123456789abcdef\"}]'");
        assertThatThrownBy(vllm::start).hasMessageEndingWith("masks GPU-0123456789abcdef 0");

        List<String> lines = new ArrayList<>();
        StandIn.script(folder, "amd-smi", "echo '[{\"gpu\": 0}]'");
        assertThatThrownBy(vllm.onProgress(lines::add)::start).hasMessageEndingWith("masks 0 0");
        assertThat(lines).anyMatch(line -> line.contains("could not be named to Docker"));
    }
}
