package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.StandIn;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a process of its own can show: signals and limits. */
@EnabledOnOs({OS.LINUX, OS.MAC})
class ProcessTest {
    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stopAll() {
        started.forEach(Process::destroyForcibly);
    }

    private Process start(String shellPrefix, String arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                "sh",
                "-c",
                shellPrefix + "exec \"$0\" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC " + Main.class.getName() + " "
                        + arguments,
                Path.of(System.getProperty("java.home"), "bin", "java").toString());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        started.add(builder.directory(folder.toFile()).start());
        return started.get(started.size() - 1);
    }

    /** A JVM treats TERM as it does Ctrl-C, and a build running in the background would pass on an ignored INT. */
    private static void interrupt(Process process) {
        process.toHandle().destroy();
    }

    @Test
    void anInterruptPrintsAndSavesWhatWasMeasured() throws Exception {
        Process server = start("", "simulate --port 0 --ttft-ms 1 --itl-ms 1 --fault stall:5");
        String url = server.inputReader().readLine();
        Process client =
                start("", "bench serve --input-len 4 --output-len 4 --num-prompts 5 --out . --base-url " + url);

        client.errorReader()
                .lines()
                .filter(line -> line.startsWith("4/5 done"))
                .findFirst()
                .orElseThrow();
        interrupt(client);

        assertThat(client.inputReader().lines().collect(Collectors.joining("\n")))
                .contains("Successful requests:                     4", "[incomplete]");
        assertThat(client.waitFor()).isEqualTo(1);
        assertThat(RunResult.load(folder.toFile().listFiles()[0].toPath()).successful())
                .isEqualTo(4);
        interrupt(server);
        assertThat(server.waitFor()).isZero();
    }

    @Test
    void aCommandThatStatesItsGpusIsHeldToThoseOfTheMachine() throws IOException {
        StandIn.script(
                folder,
                "nvidia-smi",
                "echo 'index, uuid, pci.bus_id, name, memory.total [MiB], memory.used [MiB], utilization.gpu [%], power.draw [W]';"
                        + " echo '0, GPU-a, 00000000:01:00.0, NVIDIA H100, 81559 MiB, 0 MiB, 0 %, 70 W'");
        Files.writeString(folder.resolve("r.yaml"), """
                servers:
                  own: {engine: command, program: "false", args: "{port}", gpus: 2}
                workloads:
                  chat: {num-prompts: 2}
                """);

        Process run = start("unset CUDA_VISIBLE_DEVICES; PATH=$PWD/bin:$PATH; ", "run r.yaml 2>&1");

        assertThat(run.inputReader().lines().collect(Collectors.joining("\n")))
                .contains("it needs 2 GPUs, and this machine offers 1");
    }

    @Test
    void anInterruptedRecipeKeepsWhatFinishedAndResumes() throws Exception {
        Files.writeString(
                folder.resolve("r.sh"),
                "vllm serve m\nvllm bench serve --num-prompts 1 --input-len 4\nvllm bench serve --num-prompts 8 --input-len 4 --request-rate 2\n");
        Process client = start("", "run r.sh --simulate --out out");
        BufferedReader progress = client.errorReader();
        progress.lines()
                .filter(line -> line.contains("Benchmark: r[client=2]"))
                .findFirst()
                .orElseThrow();
        interrupt(client);

        assertThat(progress.lines())
                .contains(
                        "Interrupted. With the same --out, running it again keeps what finished and measures the rest.");
        assertThat(client.waitFor()).isEqualTo(1);
        assertThat(Results.load(folder.resolve("out")).points())
                .extracting(Point::isClean)
                .containsExactly(true, false);
        assertThat(folder.resolve("out/report.html")).exists();
        assertThat(Call.of("run --simulate", folder.resolve("r.sh"), "--out", folder.resolve("out"))
                        .err())
                .contains("1 of 2 points need no more");
    }

    @Test
    void aFullDiskLeavesNoHalfWrittenFileAndTheFiguresArePrinted() throws Exception {
        Files.writeString(
                folder.resolve("r.sh"),
                "vllm serve m\nvllm bench serve --num-prompts 900 --max-concurrency 16 --input-len 4 --output-len 2\n");
        // No file may pass 64 blocks, which the result and the report both do.
        Process client = start("ulimit -f 64; ", "run r.sh --simulate --out out");

        assertThat(client.errorReader().lines().collect(Collectors.joining("\n")))
                .contains("cannot save to the output folder", "File too large");
        assertThat(client.inputReader().lines()).anyMatch(line -> line.contains("Output throughput"));
        assertThat(client.waitFor()).isEqualTo(1);
        try (Stream<Path> files = Files.walk(folder.resolve("out"))) {
            assertThat(files.map(Path::toString)).noneMatch(name -> name.matches(".*(\\.part|fork-.*json|html)"));
        }
        assertThat(Call.of("report", folder.resolve("out")).out()).contains("INCOMPLETE", "This is its journal");
    }

    @Test
    void tooLowAnOpenFileLimitIsReportedBeforeTheRunWithTheLimitNeeded() throws Exception {
        Process client = start(
                "ulimit -n 1024; ", "bench serve --simulate --input-len 4 --num-prompts 2000 --max-concurrency 2000");

        assertThat(client.errorReader().lines().collect(Collectors.joining()))
                .containsPattern("need an open-file limit of 4\\d\\d\\d, and this client's is 1024");
        assertThat(client.waitFor()).isEqualTo(2);
    }

    @Test
    void aFullDiskLeavesAnAppendedFileAsItWasAndNoEmptyResult() throws Exception {
        String earlier = "{\"completed\": 1}";
        Files.writeString(folder.resolve("all.json"), earlier);
        Process client = start(
                "ulimit -f 64; ",
                "bench serve --simulate --num-prompts 900 --input-len 4 --output-len 2 --max-concurrency 16 --save-detailed --append-result --result-filename all.json --out out");

        assertThat(client.errorReader().lines())
                .filteredOn(line -> line.matches("error: cannot write (all|out).*File too large"))
                .hasSize(2);
        assertThat(client.waitFor()).isEqualTo(1);
        assertThat(folder.resolve("all.json")).hasContent(earlier);
        assertThat(folder.resolve("out").toFile().list())
                .singleElement()
                .asString()
                .endsWith(".journal");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--sweep-max-concurrency 8,16", "--search concurrency=4..16 --slo ttft.p50=60s"})
    void aSweepThatCannotSaveShowsItsFiguresAndFails(String flags) throws Exception {
        Process client = start(
                "ulimit -f 16; ",
                "bench serve --simulate --num-prompts 200 --input-len 4 --output-len 2 --disable-tqdm --out out "
                        + flags);

        assertThat(client.errorReader().lines().collect(Collectors.joining("\n")))
                .contains("could not be saved");
        assertThat(client.inputReader().lines()).anyMatch(line -> line.contains("hroughput"));
        assertThat(client.waitFor()).isEqualTo(1);
    }
}
