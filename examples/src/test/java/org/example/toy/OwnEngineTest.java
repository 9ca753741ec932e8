package org.example.toy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.Platform;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.spi.Devices;
import dev.streamgauge.toolkit.recipe.Recipe;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Adds an engine and a platform from outside the project's packages, with public types alone. */
class OwnEngineTest {
    @TempDir
    Path folder;

    static final class Toy extends EngineLauncher<Toy> {
        private Toy(EngineLauncher.State state) {
            super(state, Toy::new);
        }

        static Toy serve(String model) {
            return new Toy(EngineLauncher.State.of(new ToyEngine(), model));
        }

        Toy cards(int cards) {
            return flag("--cards", count("cards", cards));
        }
    }

    static final class ToyPlatform extends Platform {
        ToyPlatform(int... devices) {
            super(new ToyGpus(Devices.of(devices)));
        }
    }

    @Test
    void itIsStartedAndMeasuredFromJava() {
        Toy toy = Toy.serve("toy-model").cards(2).on(new ToyPlatform(1, 3)).logFolder(folder);

        try (RunningServer server = toy.start()) {
            RunResult result = server.run(Workload.of(Dataset.random(8, 4)).requests(3));

            assertThat(result.successful()).isEqualTo(3);
            assertThat(result.metadata())
                    .containsEntry("server.engine", "Toy")
                    .containsEntry("server.gpus", "2")
                    .containsEntry("server.env.TOY_VISIBLE_DEVICES", "1,3")
                    .containsEntry("gpu.model", "Toy card");
        }
    }

    @Test
    void tooFewCardsAreRefusedBeforeItStarts() {
        assertThatThrownBy(Toy.serve("m").cards(2).on(new ToyPlatform(0))::plan)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("needs 2 GPUs");
    }

    @Test
    void aRecipeKnowsItByName() throws IOException {
        Path recipe = Files.writeString(folder.resolve("toy.yaml"), """
                forks: 1
                iterations: 1
                warmup-iterations: 0
                servers:
                  toy: {engine: toy, model: toy-model, platform: toy, devices: [2]}
                workloads:
                  short: {random-input-len: 8, random-output-len: 4, num-prompts: 3}
                """);

        Recipe.Outcome outcome = Recipe.load(recipe)
                .out(folder.resolve("out"))
                .onProgress(line -> {})
                .run();

        assertThat(outcome.passed()).isTrue();
        assertThat(outcome.results().points().get(0).runs().get(0).metadata())
                .containsEntry("server.env.TOY_VISIBLE_DEVICES", "2");
    }
}
