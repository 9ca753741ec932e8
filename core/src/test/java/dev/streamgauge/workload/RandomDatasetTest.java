package dev.streamgauge.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RandomDatasetTest {
    private static Tokenizer words;

    @BeforeAll
    static void loadTokenizer(@TempDir Path folder) throws IOException {
        words = Tokenizer.load(Contexts.writeWordTokenizer(folder).toString());
    }

    @Test
    void aLongPromptHasTheLengthAskedForWithTheStartToken() {
        Request request =
                new Contexts(words, 1, 1).draw(Dataset.random(8192, 1), 1).get(0);

        assertThat(words.addedTokens()).isEqualTo(1);
        assertThat(words.encode(request.text().orElseThrow())).hasSize(8191).doesNotContain(0);
        assertThat(request.inputTokens()).hasValue(8192);
    }

    @Test
    void aVocabularyWithoutWordsIsRepairedToLength() {
        assertThat(new Contexts(Contexts.CHARACTERS, 1, 50).prompts(Dataset.random(500, 1), 50))
                .allMatch(prompt -> prompt.length() == 500);
    }

    @Test
    void lengthsCoverTheirRangeWithBothEnds() {
        List<Request> requests = new Contexts(words, 1, 200)
                .draw(Dataset.random(1, 1).inputTokens(10, 12).outputTokens(1, 2), 200);

        assertThat(requests).map(request -> request.inputTokens().getAsInt()).containsOnly(10, 11, 12);
        assertThat(requests).map(Request::maxOutputTokens).containsOnly(1, 2);
    }

    @Test
    void promptsPartWaysAtTheFirstTokenWhileTheyCanAndThenAtTheSecond() {
        List<int[]> prompts = new Contexts(words, 1, 5000)
                .prompts(Dataset.random(8, 1), 5000).stream().map(words::encode).toList();

        assertThat(prompts.subList(0, 600)).map(ids -> ids[0]).doesNotHaveDuplicates();
        assertThat(prompts.stream().map(ids -> List.of(ids[0], ids[1])).distinct())
                .hasSize(5000);
    }

    @Test
    void prefixesComeOnTopAndAreUsedEqually() {
        List<int[]> prompts = new Contexts(words, 1, 40)
                .prompts(Dataset.prefixRepetition(4, 20, 10, 1), 40).stream()
                        .map(words::encode)
                        .toList();

        assertThat(prompts).allMatch(ids -> ids.length + 1 == 30);
        assertThat(prompts.stream()
                        .collect(Collectors.groupingBy(
                                ids -> Arrays.toString(Arrays.copyOf(ids, 20)), Collectors.counting()))
                        .values())
                .containsExactly(10L, 10L, 10L, 10L);
        assertThat(prompts).map(ids -> ids[20]).doesNotHaveDuplicates();
    }

    @Test
    void badSettingsNameThemselves() {
        assertThatThrownBy(() -> Dataset.random(0, 1)).hasMessageStartingWith("inputTokens is 0; use 1");
        assertThatThrownBy(() -> Dataset.random(1, 1).outputTokens(9, 3))
                .hasMessageStartingWith("the maximum of outputTokens is 3; use 9");
        assertThatThrownBy(() -> Workload.of(Dataset.random(1, 1)).extraBody("x", Map.of("y", Double.NaN)))
                .hasMessageStartingWith("x.y is NaN");
    }

    @Test
    void settingsNeverChangeTheWorkloadTheyAreCalledOn() {
        Workload base = Workload.of(Dataset.random(1, 1)).temperature(1);
        String before = base.toString();

        assertThat(base.requests(5).ignoreEos().chat().toString()).isNotEqualTo(before);
        assertThat(base).hasToString(before);
    }
}
