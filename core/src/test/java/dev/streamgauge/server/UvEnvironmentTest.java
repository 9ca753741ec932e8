package dev.streamgauge.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real uv, with two small local wheels and no index. */
@Tag("uv")
class UvEnvironmentTest {
    @TempDir
    Path folder;

    private void wheel(String name, String metadata, String script) throws IOException {
        String info = name + "-1.0.dist-info/";
        Map<String, String> files = new LinkedHashMap<>(Map.of(
                info + "METADATA", "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n" + metadata,
                info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                name + "-1.0.data/scripts/" + name, "#!/bin/sh\n" + script + "\n"));
        files.put(
                info + "RECORD",
                files.keySet().stream().map(file -> file + ",,\n").collect(Collectors.joining()) + info + "RECORD,,\n");
        try (ZipOutputStream zip =
                new ZipOutputStream(Files.newOutputStream(folder.resolve(name + "-1.0-py3-none-any.whl")))) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue().getBytes(UTF_8));
            }
        }
    }

    private ServerCommand launcher(String requirement, List<String> progress) {
        return ServerCommand.of("demo", "--port", "{port}")
                .env("PATH", RealEngines.installed("uv/bin") + ":" + System.getenv("PATH"))
                .env("XDG_CACHE_HOME", folder + "/cache")
                .env("NOTES", folder.toString())
                .logFolder(folder)
                .onProgress(progress::add)
                .in(Place.uv(requirement)
                        .python("3")
                        .findLinks(folder.toString())
                        .installArgs("--no-index"));
    }

    @Test
    void itIsInstalledOnceWithItsExtrasAndRecorded() throws IOException {
        wheel(
                "demo",
                "Provides-Extra: all\nRequires-Dist: helper; extra == \"all\"\n",
                "helper && " + StandIn.shellCommand());
        wheel("helper", "", "true");
        List<String> first = new ArrayList<>();
        List<String> second = new ArrayList<>();

        launcher("demo[all]==1.0", first).start().close();
        try (RunningServer server = launcher("demo[all]==1.0", second).start()) {
            assertThat(server.run(StandIn.hello(1)).metadata())
                    .containsEntry("server.packages", "demo==1.0, helper==1.0");
        }

        assertThat(first).anyMatch(line -> line.contains("uv pip install"));
        assertThat(second).noneMatch(line -> line.contains("uv pip install"));
    }

    @Test
    void aFailedInstallShowsUvsWordsAndIsNotCached() throws IOException {
        assertThatThrownBy(launcher("demo==1.0", new ArrayList<>())::start)
                .isInstanceOf(LaunchException.class)
                .hasMessageContainingAll("uv pip install", "No solution found");

        wheel("demo", "", StandIn.shellCommand());
        launcher("demo==1.0", new ArrayList<>()).start().close();
    }
}
