package dev.streamgauge.toolkit.shell.internal;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a test's own script under bash, with stand-ins on the PATH that record each server and client in place of starting it. */
final class BashRecorder {
    /** The variables whose values are compared. */
    static final List<String> WATCHED = List.of("E1", "E2", "INHERITED_BY_TESTS");

    private static final String VLLM = """
#!/bin/sh
if [ "$1" = serve ]; then
  printf '%s\\0' server "${E1-<unset>}" "${E2-<unset>}" "${INHERITED_BY_TESTS-<unset>}" "$@" '<end>' >>"$RECORD"
else
  printf '%s\\0' client "$@" '<end>' >>"$RECORD"
fi
""";

    private final Path folder;
    private final Path programs;

    /** One client, with the server that was started last before it. */
    record Measured(List<String> serverWords, List<String> serverVariables, String requests) {}

    BashRecorder(Path folder) throws IOException {
        this.folder = folder;
        this.programs = Files.createDirectories(folder.resolve("bin"));
        standIn("vllm", VLLM);
        standIn("gpu-count", "#!/bin/sh\necho 8\n");
        standIn("has-no-gpu", "#!/bin/sh\nexit 1\n");
        for (String quiet : List.of("curl", "sleep", "pkill", "pip", "has-gpu")) {
            standIn(quiet, "#!/bin/sh\n");
        }
    }

    private void standIn(String name, String text) throws IOException {
        Files.setPosixFilePermissions(
                Files.writeString(programs.resolve(name), text), PosixFilePermissions.fromString("rwx------"));
    }

    /** Earlier releases list an associative array in another order. */
    static boolean hasRecentBash() throws IOException, InterruptedException {
        return new ProcessBuilder("bash", "-c", "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501))")
                        .start()
                        .waitFor()
                == 0;
    }

    List<Measured> run(Path script) throws IOException, InterruptedException {
        Path record = Files.writeString(folder.resolve("record"), "");
        ProcessBuilder builder = new ProcessBuilder("bash", script.toString())
                .directory(Files.createTempDirectory(folder, "run").toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("PATH", programs + ":" + System.getenv("PATH"));
        builder.environment().put("RECORD", record.toString());
        Process bash = builder.start();
        if (!bash.waitFor(60, TimeUnit.SECONDS)) {
            bash.destroyForcibly();
            throw new AssertionError("bash does not end for:\n" + Files.readString(script));
        }
        List<Measured> measured = new ArrayList<>();
        List<String> server = List.of();
        for (String call : Files.readString(record).split("<end>\0")) {
            List<String> words = List.of(call.split("\0", -1));
            if (words.get(0).equals("server")) {
                server = words.subList(1, words.size() - 1);
            } else if (words.get(0).equals("client")) {
                int watched = Math.min(server.size(), WATCHED.size());
                measured.add(new Measured(
                        server.subList(watched, server.size()),
                        server.subList(0, watched),
                        words.get(words.lastIndexOf("--num-prompts") + 1)));
            }
        }
        return measured;
    }
}
