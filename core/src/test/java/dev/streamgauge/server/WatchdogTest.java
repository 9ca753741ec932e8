package dev.streamgauge.server;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.process.ProcessTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills a JVM that has started a server, and sees what is left. */
@EnabledOnOs(OS.LINUX)
class WatchdogTest {
    @TempDir
    Path folder;

    /** As Docker's daemon does, it runs the container where its caller cannot see it. */
    static final String DOCKER = """
            echo "$*" >> "$NOTES/docker"
            case $1 in
              image) [ -e "$NOTES/pulled" ] && echo sha256:abc ;;
              pull) : > "$NOTES/pulled" ;;
              stop | rm) for name; do :; done; [ ! -s "$NOTES/$name" ] || kill -9 "$(cat "$NOTES/$name")" ;;
              run)
                while [ "$1" != --entrypoint ]; do [ "$1" != --name ] || name=$2; shift; done
                program=$2; shift 3
                [ "$1" != --version ] || { echo 0.18.0; exit; }
                (env -i NOTES="$NOTES" PATH="$PATH" setsid "$program" "$@" & echo $! > "$NOTES/$name")
                while kill -0 "$(cat "$NOTES/$name")"; do sleep 0.1; done ;;
            esac
            """;

    private static Vllm launcher(Path folder, boolean container) throws IOException {
        Vllm vllm = StandIn.as("vllm", Vllm.serve("/no/model"), folder, "workers,ignore-term")
                .env("HF_HOME", folder + "/hub");
        StandIn.script(folder, "docker", DOCKER);
        return container ? vllm.in(Place.docker("example/vllm:1")) : vllm.version("0.17.0");
    }

    static final class Owner {
        public static void main(String[] args) throws Exception {
            launcher(Path.of(args[0]), Boolean.parseBoolean(args[1])).start();
            System.out.println("started");
            System.in.read();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingOutlivesAJvmKilledWithSigkill(boolean container) throws Exception {
        Process owner = new ProcessBuilder(Stream.concat(
                                StandIn.javaCommand(Owner.class).stream(), Stream.of(folder.toString(), "" + container))
                        .toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        assertThat(owner.inputReader().readLine()).isEqualTo("started");
        assertThat(StandIn.survivors(folder)).hasSize(container ? 1 : 4);
        List<ProcessHandle> helpers = owner.descendants().toList();

        owner.destroyForcibly().waitFor();

        assertThat(Waits.until(() -> StandIn.survivors(folder).isEmpty(), ofSeconds(60)))
                .isTrue();
        assertThat(Waits.until(
                        () -> helpers.stream()
                                .allMatch(helper -> ProcessTable.entry(helper.pid())
                                        .map(ProcessTable.Entry::zombie)
                                        .orElse(true)),
                        ofSeconds(60)))
                .isTrue();
        assertThat(StandIn.notes(folder, "docker").stream()
                        .anyMatch(line -> line.startsWith("stop -t 10 streamgauge-")))
                .isEqualTo(container);
    }

    @Test
    void aContainerIsPulledAskedItsVersionInsideAndStoppedByName() throws IOException {
        String name;
        try (RunningServer server =
                launcher(folder, true).args("--swap-space", "4").start()) {
            List<String> command = server.plan().orElseThrow().command();
            name = command.get(command.indexOf("--name") + 1);

            assertThat(command).doesNotContain("--swap-space");
            assertThat(server.run(StandIn.hello(1)).metadata())
                    .contains(entry("server.version", "0.18.0"), entry("server.imageId", "sha256:abc"));
        }
        assertThat(StandIn.notes(folder, "docker"))
                .contains("pull example/vllm:1", "stop -t 1 " + name)
                .anyMatch(line -> line.endsWith("--entrypoint vllm example/vllm:1 --version"));
        assertThat(StandIn.survivors(folder)).isEmpty();
    }
}
