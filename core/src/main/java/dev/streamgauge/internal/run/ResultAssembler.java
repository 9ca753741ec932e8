package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.ClientSettings.METADATA;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Host;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Version;
import dev.streamgauge.internal.control.ServerInfo;
import dev.streamgauge.internal.control.TokenizerChoice;
import dev.streamgauge.internal.http.TlsContexts;
import dev.streamgauge.internal.http.Transport;
import dev.streamgauge.internal.measure.Audit;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Puts a run's measurements together with how they were made and what to make of them. */
final class ResultAssembler {
    private static final Finding SIMULATED = Finding.note(
            Finding.Kind.SIMULATED,
            "These figures are simulated: the server was Streamgauge's simulator, not a model.");

    private final LoadSpec test;
    private final RunPlan plan;
    private final RunAnnotations notes;

    ResultAssembler(LoadSpec test, RunPlan plan, EndpointSpec endpoint, RunAnnotations notes) {
        this.test = test;
        this.plan = plan.redacted();
        this.notes = notes;
        PlanText.metadata(this.plan).forEach(notes::put);
        if (endpoint.gpus() > 0) {
            notes.put("server.gpus", Integer.toString(endpoint.gpus()));
        }
        String path = endpoint.loadPath(Protocols.of(test.workload().first()).route());
        notes.put("endpoint.url", endpoint.address().origin() + path.replaceFirst("\\?.*", ""));
        if (!endpoint.headers().isEmpty()) {
            notes.put(
                    "endpoint.headerNames", String.join(", ", endpoint.headers().keySet()));
        }
        if (!endpoint.replicas().isEmpty()) {
            List<EndpointSpec> servers = endpoint.servers();
            IntStream.range(0, servers.size())
                    .forEach(i -> notes.put(
                            "endpoint.replica." + (i + 1),
                            servers.get(i).address().toString()));
        }
        if (endpoint.http2()) {
            notes.put("client.http", "2");
        }
        if (endpoint.proxy() != null) {
            notes.put("endpoint.proxy", endpoint.proxy().toString());
        }
        if (endpoint.model() != null) {
            notes.put("endpoint.model", endpoint.model());
        }
        Host.name().ifPresent(name -> notes.put("host", name));
        notes.put("client.version", Version.current());
        notes.put("client.java", Runtime.version().toString());
        notes.put("client.system", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        notes.put("client.cores", Integer.toString(Runtime.getRuntime().availableProcessors()));
        Host.processor().ifPresent(name -> notes.put("client.cpu", name));
        notes.put("client.transport", Transport.name());
        if (endpoint.address().tls()) {
            notes.put("client.tls", TlsContexts.name());
        }
    }

    void describe(ServerInfo server) {
        notes.put("endpoint.model", server.model());
        if (server.maxModelLen() > 0) {
            notes.put("endpoint.maxModelLen", Integer.toString(server.maxModelLen()));
        }
        if (server.isSimulator()) {
            notes.add(SIMULATED);
        }
    }

    void describeWarmup(Phase.Outcome warmup) {
        List<RequestRow> rows = warmup.window().rows();
        List<RequestRow> failed =
                rows.stream().filter(row -> !row.isSuccessful()).toList();
        if (!failed.isEmpty() && warmup.stoppedBecause() == null) {
            String share = Text.count(failed.size()) + " of " + Text.count(rows.size(), "warm-up request");
            notes.warn(
                    Finding.Kind.SETUP,
                    share + " failed, so the server may still have been cold. The first: " + failed.get(0).failure);
        }
    }

    /** A window of a run that is going on. It is not audited. */
    RunData ofWindow(Instant startedAt, Window window, Map<Metric, Double> client, boolean simulated) {
        return RunData.of(startedAt, false, window, plan)
                .plus(metadata(), client, simulated ? List.of(SIMULATED) : List.of());
    }

    RunResult unstarted(String because) {
        notes.warn(Finding.Kind.INCOMPLETE, "This run measured nothing, because " + notes.clean(because) + ".");
        return assemble(Instant.now(), false, Window.EMPTY);
    }

    void describeTokenizerCalls(int duringRun) {
        if (duringRun > 0) {
            notes.warn(
                    Finding.Kind.SETUP,
                    "Prompts made during the run needed " + Text.count(duringRun, "call")
                            + " to the server's tokenizer, which added to its load. Name a tokenizer and use the chat route, or set a number of requests.");
        }
    }

    RunResult of(Phase.Outcome outcome, List<PreparedPart> parts) {
        List<RequestRow> rows = outcome.window().rows();
        String sent = Text.join(" and ", parts, PreparedPart::sent);
        if (rows.isEmpty()) {
            return unstarted(
                    Objects.requireNonNullElse(outcome.stoppedBecause(), "the duration ended before the first send"));
        }
        if (outcome.stoppedBecause() != null) {
            notes.warn(
                    Finding.Kind.INCOMPLETE,
                    "The run is incomplete: it stopped after sending " + sent + ", because "
                            + notes.clean(outcome.stoppedBecause())
                            + ". The slowest requests are the likeliest to be missing.");
        }
        parts.forEach(part -> part.describeEnd(outcome.stoppedBecause() != null));
        if (outcome.simulated()) {
            notes.add(SIMULATED);
        }
        outcome.health().describe(notes);
        // The totals of a long run have been taken, and a sample could not correct them.
        Window window = outcome.window().totals() != null
                ? outcome.window()
                : outcome.window().recounted(tokenCounts(rows, parts.get(0).tokenizer));
        return assemble(outcome.startedAt(), outcome.stoppedBecause() == null, window);
    }

    /** Counts the replies that came with no usage. Whole texts are tokenized, never single events, whose pieces would not add up. */
    private Map<RequestRow, Integer> tokenCounts(List<RequestRow> rows, TokenizerChoice choice) {
        Map<RequestRow, Integer> counts = new HashMap<>();
        try {
            for (RequestRow row : rows) {
                String text = row.text;
                // Only the first choice's text is kept.
                if (row.estimated && row.choices == 1 && row.isSuccessful() && text != null && !text.isEmpty()) {
                    choice.get().ifPresent(tokenizer -> counts.put(row, tokenizer.encode(text).length));
                }
            }
        } catch (Throwable e) {
            notes.warn(
                    Finding.Kind.ESTIMATED_TOKENS,
                    "Some replies could not be tokenized and count one token an event: " + notes.clean(Text.reason(e)));
        }
        return counts;
    }

    private RunResult assemble(Instant startedAt, boolean complete, Window window) {
        Secrets echoed = notes.longSecrets();
        window.rows().forEach(row -> row.text = row.text == null ? null : echoed.scrub(row.text));
        RunData data = RunData.of(startedAt, complete, window, plan).plus(metadata(), Map.of(), notes.findings());
        return new MeasuredRun(data.plus(Map.of(), Map.of(), Audit.byPart(data, Protocols::factsOf)));
    }

    private Map<String, String> metadata() {
        return Copies.joined(Copies.joined(notes.metadata(), test.facts()), test.get(METADATA));
    }
}
