package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.EndpointSettings.API_KEY_COMMAND;
import static dev.streamgauge.internal.plan.EndpointSettings.MODEL;
import static dev.streamgauge.internal.plan.EndpointSettings.SERVED_MODEL_NAME;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.plan.internal.Endpoints;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import dev.streamgauge.toolkit.shell.internal.Interpreter;
import dev.streamgauge.toolkit.shell.internal.Invocation;
import dev.streamgauge.toolkit.shell.internal.Script;
import dev.streamgauge.toolkit.shell.internal.Unknowns;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import dev.streamgauge.workload.WorkloadException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a shell script, or notes with commands in them, into a {@link RecipeDraft}; the script is interpreted, and
 * never run. Each client command becomes a point, named by its server and its loop variables, on the earlier server
 * that has its port and model, or on a running endpoint if none was started. It refuses or warns of a comparison that a
 * plan cannot reproduce, such as one with an install between two servers, and lists the lines that were ignored.
 */
final class ShellFormat {
    /** These flags only say what a client saves and prints, so they have no effect here. */
    private static final List<String> OUTPUT_FLAGS =
            List.of("--result-dir", "--result-filename", "--output-file", "--label", "--tag");

    /**
     * These flags may have unknown values if the script has started a server, because the client is assumed to call
     * that server.
     */
    private static final List<String> ADDRESS_FLAGS = List.of("--host", "--port", "--base-url");

    private static final Pattern REPEAT_COUNTER =
            Pattern.compile("(?i)[_ijk]|(run|rep|iter|trial|round|attempt|try).*");

    private final RecipeFile file;
    private final RecipeDraft draft;
    private final List<ScriptServer> servers = new ArrayList<>();
    private final List<Call> clients = new ArrayList<>();

    /** This maps the path of each file that a client reads to the text that it held when the first client read it. */
    private final Map<String, String> datasets = new HashMap<>();

    /** Holds one client command. {@code load} has its arguments, without those that only name its results. */
    private record Call(
            @Nullable ScriptServer server, DraftPoint point, Map<String, String> loops, List<String> load) {}

    ShellFormat(RecipeFile file, RecipeDraft draft) {
        this.file = file;
        this.draft = draft;
    }

    void read() {
        try {
            Script.Start start = new Script.Start(
                    file.path, SettingValues.pairs("--env", draft.options.variables()), System.getenv());
            read(Interpreter.read(file.text, start, new ShellCommands()));
        } catch (ScriptException e) {
            throw new IllegalArgumentException(file.path + ", line " + e.line + ": " + e.getMessage(), e);
        }
        hint("# of Calls", "The pasted kernel tables can be read with `streamgauge kernels`.");
        hint("Serving Benchmark Result", "The pasted results can be read with `streamgauge report` and `compare`.");
        hint("lm_eval ", "To run lm_eval too, use `accuracy` in a YAML recipe.");
    }

    private void read(Script script) {
        for (Invocation call : script.invocations()) {
            ShellCommands.clientOf(call.words())
                    .ifPresentOrElse(
                            client -> addClient(call, client, script.unknowns()),
                            () -> addServer(call, script.unknowns()));
        }
        if (clients.isEmpty()) {
            throw new ScriptException(
                    (int) Math.max(1, file.text.lines().count()),
                    "the file ends with no `vllm bench serve`, benchmark_serving.py or sglang.bench_serving command reached, so there is nothing to measure; add one after the server's");
        }
        namePoints();
        Set<@Nullable ScriptServer> called = clients.stream().map(Call::server).collect(Collectors.toSet());
        List<ScriptServer> compared = servers.stream().filter(called::contains).toList();
        requireMachineUnchanged(compared);
        requireDifferencesKept(compared);
        warnOfEqualPoints();
        servers.stream()
                .filter(server -> !called.contains(server))
                .forEach(server -> script.ignored().put(server.call.line(), "a server that no client calls"));
        script.assumptions().forEach((line, what) -> draft.notes.add("Line " + line + ": " + what + "."));
        listIgnored(script.ignored());
    }

    private void hint(String seen, String note) {
        if (file.text.contains(seen)) {
            draft.notes.add(note);
        }
    }

    /**
     * Adds a server, unless it repeats the last one. A loop that keeps restarting the same server gives its points one
     * server.
     */
    private void addServer(Invocation call, Unknowns unknowns) {
        ScriptServer server = new ScriptServer(call, unknowns);
        if (servers.isEmpty() || !servers.get(servers.size() - 1).isSameAs(server)) {
            servers.add(server);
        }
    }

    /**
     * Refuses or warns of a change to the machine between two servers. A script may compare two versions of an engine
     * by installing each in turn, which a plan cannot do.
     */
    private void requireMachineUnchanged(List<ScriptServer> compared) {
        for (int i = 1; i < compared.size(); i++) {
            ScriptServer earlier = compared.get(i - 1);
            ScriptServer later = compared.get(i);
            for (int line : Copies.differingKeys(earlier.call.machineChanges(), later.call.machineChanges())) {
                String between = "changes the software or the machine between the server at line " + earlier.call.line()
                        + " and the one at line " + later.call.line();
                if (later.hasSettingsOf(earlier)) {
                    throw new ScriptException(
                            line,
                            "this " + between
                                    + ". A script is never run, so the two would be the same server. Start each by the path of its own installation or from its own image,"
                                    + " or measure them in two runs and use `streamgauge compare`");
                } else if (later.isOfEngineOf(earlier)) {
                    Finding warning = Finding.warning(
                            Finding.Kind.SETUP,
                            "Line " + line + " of the script " + between
                                    + ". It is never run, so both are measured on this machine as it is.");
                    clients.stream()
                            .filter(client -> later.equals(client.server()))
                            .toList()
                            .forEach(client -> client.point().findings.add(warning));
                }
            }
        }
    }

    /**
     * Refuses a variable of --env in which the compared servers differ, since it replaces the script's value on every
     * server.
     */
    private void requireDifferencesKept(List<ScriptServer> compared) {
        for (String name : draft.options.addedVariables().keySet()) {
            List<ScriptServer> setting = compared.stream()
                    .filter(server -> server.call.environment().containsKey(name))
                    .toList();
            if (!setting.isEmpty()
                    && compared.stream()
                                    .map(server -> server.call.environment().getOrDefault(name, ""))
                                    .distinct()
                                    .count()
                            > 1) {
                throw new ScriptException(
                        setting.get(0).call.line(),
                        "the script compares servers that differ in " + name + ", and --env " + name
                                + " would make them the same; leave that out");
            }
        }
    }

    /**
     * Warns of points with the same server and load, since whatever distinguished them was on an ignored line. A loop
     * that counts repeats is meant to give equal points.
     */
    private void warnOfEqualPoints() {
        Function<Call, Object> label = client -> List.of(
                Optional.ofNullable(client.server()),
                client.loops().entrySet().stream()
                        .filter(loop -> !REPEAT_COUNTER.matcher(loop.getKey()).matches())
                        .toList());
        for (List<Call> equal : clients.stream()
                .collect(Copies.groupedBy(client -> List.of(
                        client.server() == null ? List.of() : client.server().settings(), client.load())))
                .values()) {
            if (equal.stream().map(label).distinct().count() > 1) {
                Finding warning = Finding.warning(
                        Finding.Kind.SETUP,
                        "The points " + equal.get(0).point().name() + " and "
                                + equal.get(equal.size() - 1).point().name()
                                + " are the same load on the same server, so they differ only by noise."
                                + " Whatever the script changes between them is on a line that is never run.");
                equal.forEach(client -> client.point().findings.add(warning));
            }
        }
    }

    /**
     * Refuses a dataset that the script writes out itself, or makes again for a later client. A file that a program
     * makes once is expected to exist already.
     */
    private void requireSameDatasets(Invocation call, Arguments flags, ScriptArguments words) {
        words.writtenFiles(flags, OUTPUT_FLAGS).forEach((flag, text) -> {
            String path = call.located(flags.value(flag).orElse(""));
            if (!Unknowns.knownPartOf(text).isEmpty()
                    || !datasets.computeIfAbsent(path, first -> text).equals(text)) {
                throw words.writtenByScript(flag);
            }
        });
    }

    private void addClient(Invocation call, ShellCommands.ClientCall typed, Unknowns unknowns) {
        Arguments flags = new Arguments(typed.flags());
        ScriptArguments words = new ScriptArguments(call, unknowns);
        requireSameDatasets(call, flags, words);
        if (unknowns.changesEveryRun(flags.value("--seed").orElse(""))) {
            flags.set("--seed", "random");
        }
        flags.words().removeIf(word -> word.matches("\\w+=.*") && !Unknowns.isKnown(word) && flags.has("--metadata"));
        boolean hasPort = Unknowns.isKnown(
                flags.value("--base-url").orElse(flags.value("--port").orElse("")));
        List<String> incidental = Copies.joined(OUTPUT_FLAGS, servers.isEmpty() ? List.of() : ADDRESS_FLAGS);
        if (!hasPort
                && servers.size() > 1
                && servers.stream()
                                .map(server -> server.port().orElse(0))
                                .distinct()
                                .count()
                        > 1) {
            throw unknowns.error(
                    call.line(),
                    "which server this client calls",
                    flags.value("--base-url").or(() -> flags.value("--port")).orElse(""));
        }
        DraftPoint point = new DraftPoint(file.stem(), file.path + ", line " + call.line());
        LoadOptions options = draft.adapted(atLineOf(
                call, () -> typed.client().parse(words.known(flags, incidental), point.findings::add)));
        Settings client = options.shared();
        if (client.has(API_KEY_COMMAND)) {
            throw new ScriptException(
                    call.line(),
                    "--api-key-command would run a command of the script's, and a script is never run. Put the key in OPENAI_API_KEY, or use a YAML recipe");
        }
        if (call.backgroundClient() > 0) {
            point.findings.add(Finding.warning(
                    Finding.Kind.SETUP,
                    "The script runs the client at line " + call.line() + " while the one at line "
                            + call.backgroundClient()
                            + " is still running. Each is measured alone here; --mix sends several loads at once."));
        }
        point.use(atLineOf(call, options::read));
        Address address = Specs.of(atLineOf(call, () -> Endpoints.of(client, System.getenv())))
                .address();
        Optional<String> model = client.find(SERVED_MODEL_NAME).or(() -> client.find(MODEL));
        ScriptServer server =
                servers.isEmpty() ? null : serverFor(address, model, hasPort, call.line(), point.findings);
        if (server == null) {
            point.callEndpoint(client);
        } else {
            point.server = atLineOf(server.call, () -> server.server(draft));
            point.findings.addAll(server.findings);
        }
        point.comparedAs = String.valueOf(point.workload);
        Map<String, String> loops = new LinkedHashMap<>(call.loops());
        loops.replaceAll((name, value) -> Secrets.redactInline(value));
        OUTPUT_FLAGS.forEach(flags::remove);
        flags.remove("--metadata");
        clients.add(new Call(server, point, loops, flags.words()));
    }

    /** Returns the latest server on the client's port that serves its model, or else the latest server on that port. */
    private ScriptServer serverFor(
            Address client, Optional<String> model, boolean hasPort, int line, List<Finding> findings) {
        int port = client.port();
        List<ScriptServer> listening = servers.stream()
                .filter(server -> !hasPort || server.listensOn(port))
                .toList();
        if (listening.isEmpty()) {
            ScriptServer last = servers.get(servers.size() - 1);
            // Report an error in the server's own command first.
            atLineOf(last.call, () -> last.server(draft));
            throw new ScriptException(
                    line,
                    "the client calls port " + port + ", and the server at line " + last.call.line() + " listens on "
                            + last.port().orElseThrow() + "; give both the same --port");
        }
        Optional<ScriptServer> serving = listening.stream()
                .filter(server -> model.map(server::serves).orElse(true))
                .reduce((earlier, later) -> later);
        ScriptServer server = serving.orElse(listening.get(listening.size() - 1));
        String measures = ": it measures the server at line " + server.call.line() + ".";
        if (serving.isEmpty()) {
            findings.add(Finding.warning(
                    Finding.Kind.SETUP,
                    "The client at line " + line + " names the model " + model.orElseThrow()
                            + ", which no server before it serves" + measures));
        }
        if (!client.host().matches("localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?]")
                && !client.host().equals(server.host())) {
            findings.add(Finding.warning(
                    Finding.Kind.SETUP,
                    "The client at line " + line + " calls " + client.host() + ", which is taken for this machine"
                            + measures));
        }
        return server;
    }

    private static <T> T atLineOf(Invocation call, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException | WorkloadException e) {
            throw new ScriptException(call.line(), Text.reason(e));
        }
    }

    /**
     * Names the points by their server and by the loop variables that vary. Clients that this does not tell apart are
     * numbered too.
     */
    private void namePoints() {
        List<List<Call>> groups = List.copyOf(clients.stream()
                .collect(Copies.groupedBy(client -> Optional.ofNullable(client.server())))
                .values());
        List<String> varying = clients.stream()
                .flatMap(client -> client.loops().keySet().stream())
                .distinct()
                .filter(name -> !Secrets.isSecretName(name)
                        && !name.matches("server|client")
                        && clients.stream()
                                        .map(client -> client.loops().getOrDefault(name, ""))
                                        .distinct()
                                        .count()
                                > 1)
                .filter(name -> clients.stream()
                        .allMatch(client -> Unknowns.isKnown(client.loops().getOrDefault(name, ""))))
                .toList();
        boolean needsNumbers = groups.stream()
                .anyMatch(group -> group.stream()
                                .map(client -> varying.stream()
                                        .map(name -> client.loops().getOrDefault(name, ""))
                                        .toList())
                                .distinct()
                                .count()
                        < group.size());
        List<String> ofServers = varying.stream()
                .filter(name -> groups.stream()
                        .allMatch(group -> group.stream()
                                        .map(client -> client.loops().getOrDefault(name, ""))
                                        .distinct()
                                        .count()
                                == 1))
                .toList();
        draft.compared = groups.size() > 1 ? Copies.joined(List.of("server"), ofServers) : List.of();
        for (int server = 0; server < groups.size(); server++) {
            for (int client = 0; client < groups.get(server).size(); client++) {
                Call call = groups.get(server).get(client);
                Map<String, String> params = call.point().params;
                if (groups.size() > 1) {
                    params.put("server", Integer.toString(server + 1));
                }
                varying.stream()
                        .filter(call.loops()::containsKey)
                        .forEach(name -> params.put(name, call.loops().getOrDefault(name, "")));
                if (needsNumbers) {
                    params.put("client", Integer.toString(client + 1));
                }
                draft.add(call.point());
            }
        }
    }

    private void listIgnored(SortedMap<Integer, String> ignored) {
        for (int first : ignored.keySet()) {
            if (!ignored.containsKey(first - 1)) {
                int last = first;
                while (ignored.containsKey(last + 1)) {
                    last++;
                }
                draft.notes.add("Ignored " + (last > first ? "lines " + first + " to " + last : "line " + first) + ": "
                        + ignored.get(first));
            }
        }
    }
}
