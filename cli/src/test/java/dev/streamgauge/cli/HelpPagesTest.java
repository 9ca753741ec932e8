package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HelpPagesTest {
    static Stream<String> commands() {
        return ReferenceTest.commands().map(command -> command.qualifiedName().substring("streamgauge ".length()));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void eachCommandsHelpEndsWithAnExampleThatItTakes(String command) {
        List<String> lines = Call.of(command + " --help").out().lines().toList();
        String example = lines.get(lines.size() - 1).strip();

        assertThat(example).startsWith("streamgauge " + command);
        assertThat(Commands.parse(List.of(
                        example.replaceAll("^streamgauge | (>|--) .*", "").split(" "))))
                .isInstanceOf(Subcommand.class);
    }

    @Test
    void theFlagsAreUnderHeadings() {
        assertThat(Call.of("bench serve --help").out())
                .containsSubsequence(
                        "\nRates:\n",
                        "--request-rate",
                        "\nConversations:\n",
                        "--multi-turn",
                        "\nOutput:\n",
                        "--save-result");
    }

    @Test
    void withNoArgumentsTheCommandsAreListed() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        assertThat(Commands.run(new Terminal(new PrintStream(out, true), System.err, Map.of(), false)))
                .isZero();
        assertThat(out.toString()).contains("Commands:", "capacity");
    }

    @Test
    void theDryRunOfASearchSaysThatItIsOne() {
        assertThat(Call.of("bench serve --simulate --search rate=1..50 --slo ttft.p99=200ms --dry-run")
                        .out())
                .startsWith("A search for the highest rate from 1 to 50");
    }

    @Test
    void aListOfChoicesIsNotCutShort() {
        assertThat(Call.of("bench serve --simulate --slo nothing=1").err())
                .contains("outputThroughput", "server.decodeTime", "process.peakMemory");
    }
}
