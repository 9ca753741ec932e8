package dev.streamgauge.toolkit.shell.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes scripts from a seed. They use what the reader models, and now and then what it must refuse. Every one ends.
 *
 * <p>A plan is of a run in which the script's own checks of the machine pass. So a script either may give up with an error or
 * asks about the machine in any place, and one that may give up has only a check that passes.
 */
final class ScriptGenerator {
    private static final List<String> TEXTS = List.of("A", "B", "C", "E1", "E2");
    private static final List<String> NUMBERS = List.of("N", "M");

    private final Random random;
    private final List<String> functions = new ArrayList<>();
    private final boolean mayGiveUp;
    private int loops;
    private int counters;
    private boolean isInFunction;

    private ScriptGenerator(long seed) {
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.mayGiveUp = random.nextBoolean();
    }

    static String script(long seed) {
        return new ScriptGenerator(seed).script();
    }

    private String script() {
        StringBuilder text = new StringBuilder(
                mayGiveUp
                        ? pick("has-gpu || exit 1\n", "set -e\n", "set -euo pipefail\n")
                        : pick("#!/bin/bash\n", "", "set -u\n"));
        text.append(
                "A=mi355x B='two words' C= N=3 M=8 E1=one E2=two\nLIST=(1 'b c' d)\ndeclare -A MAP=([mi300x]=2 [h100]=4 [A]=6)\n");
        for (int i = random.nextInt(3); i > 0; i--) {
            String name = pick("step", "Run", "go_") + "f".repeat(i);
            isInFunction = true;
            text.append(pick(name + "() {\n", "function " + name + " {\n"))
                    .append(statements(1))
                    .append("\n}\n");
            isInFunction = false;
            functions.add(name);
        }
        text.append(server()).append('\n').append(client()).append('\n');
        for (int i = 1 + random.nextInt(3); i > 0; i--) {
            text.append(statements(2))
                    .append('\n')
                    .append(server())
                    .append('\n')
                    .append(client())
                    .append('\n');
        }
        return text.toString();
    }

    private String statements(int depth) {
        return IntStream.rangeClosed(0, random.nextInt(3))
                .mapToObj(i -> statement(depth))
                .collect(Collectors.joining("\n"));
    }

    private String statement(int depth) {
        return switch (random.nextInt(depth == 0 ? 10 : 19)) {
            case 0, 1, 2 -> assignment();
            case 3 -> changeOfEnvironment();
            case 4 -> changeOfArray();
            case 5 -> server() + "\n" + client();
            case 6 ->
                functions.isEmpty()
                        ? client()
                        : pick("", "", "E1=pre ", "A=pre ") + pick(functions) + " " + word() + " " + number()
                                + pick("", " || N=7", "; M=$(($? + 1))");
            case 7 -> condition() + pick(" && ", " || ") + pick(jump(), assignment(), client());
            case 8 -> builtin();
            case 9 -> passedOver();
            case 10, 11 ->
                "if " + condition() + "; then\n" + statements(depth - 1)
                        + pick(
                                "",
                                "\nelse\n" + statements(depth - 1),
                                "\nelif " + condition() + "; then\n" + statement(0))
                        + "\nfi";
            case 12, 13, 14 -> loop(depth);
            case 15, 16 ->
                "case " + word() + " in\n" + pattern() + ") " + statement(0) + " ;;\n" + pattern() + "|" + pattern()
                        + ")\n" + statements(depth - 1) + "\n;;\n" + pick("", "*) " + statement(0) + " ;;\n") + "esac";
            case 17 -> "( " + statements(depth - 1) + "\n)" + pick("", " || N=5", " | cat", " & wait");
            default ->
                "{ " + statements(depth - 1) + "\n}"
                        + pick("", " >/dev/null", " 2>&1 | tee log", " && M=2", " >out.txt");
        };
    }

    private String loop(int depth) {
        String counter = "i" + ++counters;
        String head = switch (random.nextInt(6)) {
            case 0 -> "for " + pick(TEXTS) + " in " + word() + " " + word() + "; do";
            case 1 ->
                "for " + pick(NUMBERS) + " in "
                        + pick("1 2", "{1..3}", "{4..2..2}", "$(seq 2)", "$(seq 2 2 5)", "{1,2}{0,5}", "\"${MAP[@]}\"")
                        + "; do";
            case 2 ->
                "for " + pick(TEXTS) + " in "
                        + pick("\"${LIST[@]}\"", "${LIST[*]}", "\"${!MAP[@]}\"", "\"$@\"", "{08..10}", "{a..b}")
                        + "\ndo";
            case 3 ->
                "for ((" + counter + " = 0; " + counter + " < 2; " + counter + "++)); do N=$((N + " + counter + "))";
            case 4 -> counter + "=0; while [ $" + counter + " -lt 2 ]; do " + counter + "=$((" + counter + " + 1))";
            default -> counter + "=2; until ((" + counter + "-- == 0)); do";
        };
        loops++;
        String body = statements(depth - 1);
        loops--;
        return head + "\n" + body + "\ndone";
    }

    private String jump() {
        List<String> jumps =
                new ArrayList<>(List.of("true", "false", mayGiveUp ? "exit " + random.nextInt(2) : "exit 0"));
        jumps.addAll(
                loops > 0
                        ? List.of("break", "continue", "break", "continue", "break " + loops, "continue " + loops)
                        : List.of());
        jumps.addAll(isInFunction ? List.of("return", "return 0", "return 2", "return 1") : List.of());
        return pick(jumps);
    }

    private String assignment() {
        return switch (random.nextInt(8)) {
            case 0, 1, 2 -> pick(TEXTS) + pick("=", "=", "+=") + word();
            case 3, 4 -> pick(NUMBERS) + "=" + number();
            case 5 ->
                pick(
                        "((N += 2))",
                        "((M++))",
                        "let N=M*2",
                        ": $((M = N > 2 ? 4 : 6))",
                        "((N > 100 && M++))",
                        "((M = 3, N = M + 1))");
            case 6 ->
                (isInFunction ? pick("local ", "declare ", "declare -g ", "local -x ") : pick("declare ", "export "))
                        + pick(TEXTS) + "=" + word() + pick("", " B=$A");
            default ->
                pick(
                        "read -r A B <<< " + word(),
                        "IFS=, read A B C <<< " + pick("a,b", "'a,,b, c,d'", "\"$A,$B,\""),
                        "IFS=': ' read -ra LIST <<< 'a : b::c '",
                        "printf -v C '%s-%d' " + word() + " 4",
                        ": ${C:=" + word() + "}");
        };
    }

    private String changeOfEnvironment() {
        String name = pick(BashRecorder.WATCHED);
        return pick(
                "export " + name + "=" + word(),
                "export " + name,
                "unset " + name,
                "export -n " + name,
                name + "=" + word(),
                "unset " + name + "; " + name + "=again",
                "set -a",
                "set +a",
                "export E1=x E2=$E1");
    }

    private String changeOfArray() {
        return pick(
                "LIST+=(" + word() + ")",
                "LIST=(" + word() + " " + word() + ")",
                "LIST[" + random.nextInt(6) + "]=" + word(),
                "LIST=()",
                "LIST=($B)",
                "LIST=([3]=x y [0]=z)",
                "MAP[" + pick("b200", "h100", "N") + "]=" + number(),
                "LIST[0]+=x");
    }

    private String builtin() {
        return pick(
                "set -- " + word() + " " + word(),
                "shift",
                "shift 2 || true",
                "eval " + pick("'A=$B'", "\"N=$M\"", "'export E2=eval'"),
                "set " + pick(mayGiveUp ? "-e" : "+x", "+e", "-f", "+u", "-o pipefail"),
                "IFS=" + pick(",", "$'\\n'", "' '"),
                "unset IFS",
                "echo " + word() + " >note.txt; echo more >>note.txt; C=$(cat note.txt)",
                "cat >vars.env <<END\nexport E2=\"file $N\"\nM=\\$((N + 1))\nEND\nsource ./vars.env",
                "B=$(cat <<-'END'\n\t$A \"q\"\n\tEND\n)",
                "false; N=$(($? + 1))",
                "true | false; M=$(($? + 1))",
                "trap 'echo done' EXIT",
                "echo a | read A",
                rare(
                        "readonly C",
                        "declare -i N; N=2+3",
                        "declare -u A; A=low",
                        "declare -n C=A",
                        "shopt -s nocasematch",
                        "source ./absent.env",
                        "echo $((1 / 0))",
                        "mapfile -t LIST <<< x",
                        "unset 'LIST[0]'",
                        "trap 'N=9' ERR",
                        "trap 'vllm bench serve --num-prompts 77' EXIT",
                        "getopts a: C -a b",
                        "exec true"));
    }

    private String passedOver() {
        return pick(
                        "pip install vllm-extras >/dev/null",
                        "has-gpu",
                        "echo \"at $(date +%s): $A\"",
                        "sleep 1",
                        "pkill -f 'vllm serve' || true",
                        "# a comment",
                        "mkdir -p logs",
                        "until curl -s localhost:8000/health; do sleep 1; done",
                        "for try in 1 2 3; do curl -s localhost:8000/health && break; sleep 1; done",
                        mayGiveUp ? "cd ." : "STAMP=$(gpu-count)")
                + "\n:";
    }

    private String condition() {
        return switch (random.nextInt(12)) {
            case 0, 1 -> "[ " + word() + pick(" = ", " != ") + word() + " ]";
            case 2, 3 -> "[[ " + word() + pick(" == ", " != ") + pattern() + " ]]";
            case 4 -> "[ " + number() + pick(" -lt ", " -ge ", " -eq ") + number() + " ]";
            case 5 -> pick("[ ", "[ ! ") + pick("-z ", "-n ", "") + word() + " ]";
            case 6 -> "((" + pick("N > 3", "M % 2", "N - 3", "N == M || M > 4") + "))";
            case 7 -> "[[ -n " + word() + pick(" && ", " || ") + pick("! -z $C", "( $N -gt 2 || $A = mi* )") + " ]]";
            case 8 -> "! " + condition();
            case 9 -> "test \"$A\" = mi355x " + pick("-a", "-o") + " $N -gt 2";
            case 10 ->
                pick("true", "false", "(exit 3)", "C=$(false)", functions.isEmpty() ? ":" : pick(functions) + " x 1");
            default ->
                mayGiveUp || random.nextBoolean()
                        ? pick(
                                "[[ $A =~ ^mi3 ]]",
                                "[[ $N =~ ^[0-9]$ ]]",
                                "[[ $B =~ (one|t.o) ]]",
                                rare("[[ $A < z ]]", "[ -v A ]", "[[ $A =~ [[:digit:]] ]]"))
                        : pick(
                                "has-gpu",
                                "has-no-gpu",
                                "[ -f /absent ]",
                                "[ -d /tmp ]",
                                "echo $A | grep -q mi",
                                "[ \"$(gpu-count)\" -eq 8 ]");
        };
    }

    private String pattern() {
        return pick(
                "mi3[05]*",
                "mi*",
                "\"mi*\"",
                "*s",
                "?",
                "two\\ words",
                "[!a-l]*",
                "''",
                "$A",
                "\"$B\"",
                "[0-9]",
                "*\" \"*",
                "one",
                "[^m]*",
                "*[-x]");
    }

    private String number() {
        return pick(
                "1",
                "2",
                "12",
                "$N",
                "${M}",
                "$((N + 1))",
                "$((N * M % 7 + 1))",
                "$(( (M << 1) / 3 + 1 ))",
                "$((2 ** 3 | 1))",
                "$((010 + 0x2))",
                "$(( ${#LIST[@]} + 1 ))",
                "${MAP[h100]}",
                "${MAP[A]}",
                "$(expr $N + 2)",
                "${UNSET_ANYWHERE:-5}",
                "$(($# + 1))");
    }

    private String word() {
        String name = pick(TEXTS);
        return switch (random.nextInt(16)) {
            case 0, 1 ->
                pick(
                        "mi355x",
                        "h100",
                        "7",
                        "a/b/c.json",
                        "x.y.z",
                        "'two words'",
                        "\"\"",
                        "a\\ b",
                        "'{\"k\": [1, 2]}'",
                        "\"it's\"",
                        "'a,b'",
                        "$'a\\tb'");
            case 2, 3 -> pick("$" + name, "${" + name + "}");
            case 4, 5 -> "\"$" + name + "\"";
            case 6 ->
                quotedOrNot("${" + name + pick(":-", "-", ":+", "+")
                        + pick("other", "\"a b\"", "'q'", "$N", "a b", "{\"a\":1}") + "}");
            case 7 ->
                quotedOrNot("${" + name + pick("#", "##", "%", "%%")
                        + pick("*/", ".*", "?", "mi", "[0-9]*", "\"*\"", "* ") + "}");
            case 8 ->
                quotedOrNot("${" + name + pick("^^", ",,", ":1", ":1:2", "/5/_", "//5/_", "//[ .]/-", "//\\//_", "/two")
                        + "}");
            case 9 ->
                quotedOrNot(pick(
                        "${LIST[0]:-}",
                        "${LIST[N % 2]:-none}",
                        "${LIST[@]}",
                        "${LIST[*]}",
                        "${#LIST[@]}",
                        "${!LIST[@]}",
                        "${LIST[@]:1}",
                        "${#A}",
                        "${MAP[mi300x]}",
                        "${LIST[@]+x}"));
            case 10 -> quotedOrNot(pick("${1:-first}", "${2-}", "$*", "$@", "$#", "${@:2}", "$?"));
            case 11 ->
                quotedOrNot(pick(
                        "$(echo $" + name + ")",
                        "`echo \"$" + name + "\"`",
                        "$(echo -n a; echo b)",
                        "$(printf '%s_' $B)",
                        "$(basename a/b.c)",
                        "$(dirname a/b/c)",
                        "$(echo a:b | cut -d: -f2)",
                        "$(echo ab | cut -d: -f2)",
                        "$(echo ' p  q' | awk '{print $2}')",
                        "$(echo a.b | tr . _)",
                        "$(echo x >&2; echo y)",
                        "$(if [ $N -gt 2 ]; then echo big; else echo small; fi)",
                        "$(echo a; exit; echo b)"));
            case 12 -> number();
            case 13 -> pick("pre", "\"a \"", "''") + word();
            case 14 -> pick("x{1,2}", "{a}", "~/models", "k=~/v", "\"~\"", "\\$A", "\"\\$A \\n\"", "$(cat <<< $A)");
            default ->
                !mayGiveUp && random.nextBoolean()
                        ? rare(
                                "$(gpu-count)",
                                "${INHERITED_BY_TESTS:-8}",
                                "$(has-gpu && echo y || echo n)",
                                "${STAMP:+set}")
                        : rare(
                                "$UNSET_ANYWHERE",
                                "/et?",
                                "/bi[n]",
                                "${A@Q}",
                                "${A^}",
                                "${A: -2}",
                                "$'\\x41'",
                                "$[1+2]",
                                "${A/#m/x}");
        };
    }

    private String quotedOrNot(String word) {
        return random.nextBoolean() ? '"' + word + '"' : word;
    }

    private String server() {
        String name = pick(BashRecorder.WATCHED);
        String start = pick(
                "",
                "",
                "",
                "",
                name + "=" + word() + " ",
                "env -u " + name + " ",
                "env " + name + "=e ",
                "nohup ",
                "timeout -k 5 60 ",
                "E1=a E2=$E1 ",
                "env --unset=E1 E2=z nohup ",
                "time ",
                "command ");
        String command = "vllm serve m --words " + word() + " " + word() + pick("", " \"$A\" \"$C\" $N $M");
        return switch (random.nextInt(10)) {
            case 0 -> "bash -c 'vllm serve m --words \"${E1:-no}\" \"${A:-no}\" \"$1\"' name " + word() + " last";
            case 1 -> start + command + " >server.log 2>&1 &\nwait";
            default -> start + command;
        };
    }

    private String client() {
        return "vllm bench serve --model m --num-prompts " + number()
                + pick("", "", " | tee -a client.log", " >/dev/null");
    }

    /** One of these a time in six, so that most scripts can still be planned. */
    private String rare(String... choices) {
        return random.nextInt(6) == 0 ? pick(choices) : "true";
    }

    private String pick(String... choices) {
        return pick(List.of(choices));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
