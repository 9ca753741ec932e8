package dev.streamgauge.toolkit.shell.internal;

import static dev.streamgauge.toolkit.recipe.Plans.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.streamgauge.internal.Json;
import dev.streamgauge.toolkit.recipe.Plans;
import dev.streamgauge.toolkit.shell.internal.BashRecorder.Measured;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A script's plan is what bash runs for it, or else the script is refused by line. */
@EnabledOnOs(OS.LINUX)
class AgainstBashTest {
    /** The slower suite sets this to 2,000. */
    private static final int SCRIPTS = Integer.getInteger("streamgauge.scripts", 150);

    private static final String CLIENT = "vllm bench serve --model m --num-prompts";

    @TempDir
    Path folder;

    private BashRecorder bash;

    @BeforeEach
    void putStandInsOnThePath() throws Exception {
        assumeTrue(BashRecorder.hasRecentBash(), "bash is older than 5.1");
        bash = new BashRecorder(folder);
    }

    /** Empty if the script is refused. */
    private Optional<List<Measured>> planOf(Path script) throws IOException {
        try {
            return Optional.of(
                    Plans.points(script).stream().map(AgainstBashTest::measured).toList());
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal.getMessage()).as(Files.readString(script)).containsPattern("^.*line \\d+");
            return Optional.empty();
        }
    }

    private static Measured measured(Object point) {
        List<String> command = ((List<?>) Json.at(point, "server", "command"))
                .stream().map(String::valueOf).toList();
        Map<?, ?> set = (Map<?, ?>) Json.at(point, "server", "env");
        List<?> unset = Json.at(point, "server", "unset") instanceof List<?> names ? names : List.of();
        List<String> variables = BashRecorder.WATCHED.stream()
                .map(name -> set.containsKey(name)
                        ? (String) set.get(name)
                        : unset.contains(name) ? "<unset>" : System.getenv().getOrDefault(name, "<unset>"))
                .toList();
        String requests = String.valueOf(Json.at(point, "workload", "requests"));
        return command.isEmpty()
                ? new Measured(List.of(), List.of(), requests)
                : new Measured(command.subList(1, command.lastIndexOf("--host")), variables, requests);
    }

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void generatedScriptsArePlannedAsBashRunsThem() throws Exception {
        long first = Long.getLong("streamgauge.seed", 0);
        int planned = 0;
        List<String> differences = new ArrayList<>();
        for (long seed = first; seed < first + SCRIPTS; seed++) {
            Path script = Files.writeString(folder.resolve("s.sh"), ScriptGenerator.script(seed));
            List<Measured> recorded = bash.run(script);
            Optional<List<Measured>> plan = planOf(script);
            planned += plan.isPresent() ? 1 : 0;
            if (plan.isPresent() && !plan.get().equals(recorded)) {
                int same = (int) IntStream.range(
                                0, Math.min(recorded.size(), plan.get().size()))
                        .takeWhile(i -> recorded.get(i).equals(plan.get().get(i)))
                        .count();
                differences.add("seed " + seed + ", client " + (same + 1) + "\nbash: "
                        + recorded.stream().skip(same).findFirst() + "\nplan: "
                        + plan.get().stream().skip(same).findFirst() + "\n" + Files.readString(script));
            }
        }
        System.out.println(planned + " of " + SCRIPTS + " generated scripts were planned, and " + differences.size()
                + " of those differ from bash");

        assertThat(differences.stream()
                        .sorted(Comparator.comparing(String::length))
                        .limit(5))
                .isEmpty();
        assertThat(planned).isGreaterThanOrEqualTo(SCRIPTS / 2);
    }

    private Path written(String lines) throws IOException {
        return Files.writeString(
                folder.resolve("s.sh"),
                lines.replace("SERVER", "vllm serve m --words")
                                .replace("CLIENT", CLIENT)
                                .replace(" NL ", "\n") + "\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "export E1=1; SERVER a; CLIENT 1; env -u E1 SERVER a; CLIENT 2",
                "SERVER a; CLIENT 1; unset INHERITED_BY_TESTS; SERVER a; CLIENT 2",
                "INHERITED_BY_TESTS=5; SERVER a; CLIENT 1",
                "export INHERITED_BY_TESTS=${INHERITED_BY_TESTS:-8}; SERVER a; CLIENT 1",
                "case mi355x in mi3[05]*) n=8 ;; *) n=2 ;; esac; SERVER $n; CLIENT 1",
                "SERVER a; CLIENT 1 NL exit 0 NL CLIENT 2",
                "set -e; SERVER a; CLIENT 1; i=0; ((i++)); CLIENT 2",
                "SERVER a; for a in 1 2; do for b in 3 4; do CLIENT $a$b; continue 2; done; done",
                "n=1; n=2 & wait; SERVER $n; CLIENT 1",
                "false; case $(echo a) in a) SERVER $? ;; esac; CLIENT 1",
                "n=1; ! ! ((n - 1)) || n=2; SERVER $n; CLIENT 1",
                "f() { return 3; }; f; SERVER $?; CLIENT 1",
                "Bench() { CLIENT $1; } NL SERVER a NL Bench 4 NL Bench 5",
                "export E1=1; export -n E1; SERVER {1,2}; CLIENT 1",
                "declare -A tp=([small]=1 [large]=8); small=1; for k in \"${!tp[@]}\"; do SERVER ${tp[$k]}; CLIENT 1; done",
                "echo 'export E2=rocm' >rocm.env; source ./rocm.env; SERVER a; CLIENT 1",
                "c=x; c=${c:-{\"a\":1}}; SERVER \"$c\"; CLIENT 1",
                "up() { for i in 1 2 3; do curl -s localhost/health && return 0; done; return 1; }; SERVER a; if up; then CLIENT 1; fi",
                "SERVER a; n=0; while true; do if curl -s localhost/health; then break; fi; n=$((n + 1)); [ $n -gt 9 ] && exit 1; done; CLIENT 1",
                "n=8; [[ $n =~ ^[0-9]+$ ]] || exit 1; SERVER a; CLIENT $n; [[ $n =~ ^(1|2)$ ]] || exit 1; CLIENT 2",
                "has-gpu || exit 1; pip install x && SERVER a; CLIENT 1",
                "SERVER a; : <<'END' NL CLIENT 9 NL END NL CLIENT 1"
            })
    void aScriptThatIsModelledIsPlannedAsBashRunsIt(String lines) throws Exception {
        Path script = written(lines);

        assertThat(planOf(script)).hasValue(bash.run(script));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
SERVER a NL if [ -f /absent ]; then CLIENT 2; fi NL CLIENT 1                                # line 2: whether or how often this command runs
SERVER a NL for n in 1 2; do NL [ -f $n.json ] && continue NL CLIENT $n NL done             # line 3: whether or how often the command at line 4 runs
SERVER a NL has-gpu && exit 0 NL CLIENT 1                                                   # line 2: whether or how often
curl -s localhost/health || SERVER a NL CLIENT 1                                            # line 1: whether or how often
SERVER ${INHERITED_BY_TESTS:-8} NL CLIENT 1                                                 # Give it with --env INHERITED_BY_TESTS=VALUE
source ./rocm.env NL SERVER a NL CLIENT 1                                                   # the sourced file ./rocm.env cannot be read
n=$(has-gpu && echo 8 || echo 1) NL SERVER $n NL CLIENT 1                                   # line 2: the word after --words
x=$(gpu-count) NL SERVER ${x:+--flag} NL CLIENT 1                                           # line 2: the word after --words
n=1; for i in 1 2 3; do has-gpu && break; n=$i; done NL SERVER $n NL CLIENT 1               # line 2: the word after --words
f() { SERVER $2; } NL f $(gpu-count) 4 NL CLIENT 1                                          # line 1: the word after --words
export VLLM_RPC_TIMEOUT=$(gpu-count) NL SERVER a NL CLIENT 1                                # line 2: the value of VLLM_RPC_TIMEOUT
export E1=1 NL sudo SERVER a NL CLIENT 1                                                    # sudo without -E
env -i SERVER a NL CLIENT 1                                                                 # line 1: this starts a server or a client in a way
mpirun -n 2 SERVER a NL CLIENT 1                                                            # line 1: this starts a server or a client in a way
SERVER <(echo a) NL CLIENT 1                                                                # line 1: the word after --words
SERVER a NL CLIENT 1 --seed $(cat seed)                                                     # line 2: the word after --seed
eval "$(gpu-count)" NL SERVER a NL CLIENT 1                                                 # line 1: which command this is
SERVER a; CLIENT 1 NL c=true; has-gpu && c="CLIENT" NL $c --seed 2                          # line 3: which command this is
SERVER a; CLIENT 1 NL echo "CLIENT 2" | bash                                                # line 2: this starts a server or a client in a way
SERVER a; CLIENT 1 NL echo "CLIENT 2" >more.sh NL bash more.sh                              # line 3: this runs another script
SERVER a; CLIENT 1 NL trap 'CLIENT 2' EXIT                                                  # line 2: this starts a server or a client in a way
SERVER a NL case a in NL a) n=1 ;& NL b) n=2 ;; NL esac NL CLIENT $n                        # line 3: an arm that ends in ;&
        vllm serve m $EXTRA & NL CLIENT 1                                                           # line 1: a word of this command
        echo 'vllm serve m' >serve.sh NL bash serve.sh & NL CLIENT 1                                # line 2: this runs another script
        SERVER a; CLIENT 1 NL Then set `export E1=1` and restart. NL SERVER a; CLIENT 1             # line 2: this changes the software
        echo 'a: 1' >o.yml NL trtllm-serve m --config /workspace/o.yml NL CLIENT 1                  # line 2: the script writes or changes the file
        SERVER a \\ NL > --tensor-parallel-size 2 NL CLIENT 1                                       # line 1: a > stands before the flag
n=0; until ((n++)); do SERVER $?; CLIENT 1; done                                            # line 1: the word after --words
        set -u NL echo $MISSING NL SERVER a NL CLIENT 1                                             # line 2: the script would stop here
for v in 1 2; do NL pip install vllm==0.$v NL SERVER a NL CLIENT 1 NL done                  # line 2: this changes the software
echo 'tp: 2' >c.yaml NL SERVER a --config c.yaml NL CLIENT 1                                # line 2: the script writes or changes the file that --config names
SERVER a NL for n in 1 2; do gen $n >d.jsonl; CLIENT 1 --dataset-name custom --dataset-path d.jsonl; done # line 2: the script writes or changes the file
docker run -v $(gpu-count):/m vllm/vllm-openai m NL CLIENT 1                                # line 1: an option of the container
""")
    void whatOnlyRunningWouldTellIsRefusedByLine(String lines, String message) throws IOException {
        assertRefused(written(lines)).hasMessageContaining(message);
    }
}
