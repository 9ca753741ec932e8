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

/**
 * Builds a run's result from its measurements, its metadata and its findings, and has the result audited. It gathers
 * the metadata about the client and the endpoint, and warns of problems such as failed warm-ups or an incomplete run.
 * It also tokenizes the replies that came with no usage, removes secrets from the replies' text, and builds the data of
 * each live window.
 */
final class ResultAssembler {
    private static final Finding SIMULATED = Finding.note(
            Finding.Kind.SIMULATED,
            "These figures are simulated: the replies came from Streamgauge's simulator, not from a model.");

    private final LoadSpec test;
    private final RunPlan plan;
    private final RunAnnotations annotations;

    ResultAssembler(LoadSpec test, RunPlan plan, EndpointSpec endpoint, RunAnnotations annotations) {
        this.test = test;
        this.plan = plan.redacted();
        this.annotations = annotations;
        PlanText.metadata(this.plan).forEach(annotations::put);
        if (endpoint.hasSimulatedModel()) {
            annotations.add(SIMULATED);
        }
        if (endpoint.gpus() > 0) {
            annotations.put("server.gpus", Integer.toString(endpoint.gpus()));
        }
        String path =
                endpoint.loadPath(Protocols.of(test.workload().checkedPart()).route());
        annotations.put("endpoint.url", endpoint.address().origin() + path.replaceFirst("\\?.*", ""));
        if (!endpoint.headers().isEmpty()) {
            annotations.put(
                    "endpoint.headerNames", String.join(", ", endpoint.headers().keySet()));
        }
        if (!endpoint.replicas().isEmpty()) {
            List<EndpointSpec> servers = endpoint.servers();
            IntStream.range(0, servers.size())
                    .forEach(i -> annotations.put(
                            "endpoint.replica." + (i + 1),
                            servers.get(i).address().toString()));
        }
        if (endpoint.http2()) {
            annotations.put("client.http", "2");
        }
        if (endpoint.proxy() != null) {
            annotations.put("endpoint.proxy", endpoint.proxy().toString());
        }
        if (endpoint.model() != null) {
            annotations.put("endpoint.model", endpoint.model());
        }
        Host.name().ifPresent(name -> annotations.put("host", name));
        annotations.put("client.version", Version.current());
        annotations.put("client.java", Runtime.version().toString());
        annotations.put("client.system", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        annotations.put("client.cores", Integer.toString(Runtime.getRuntime().availableProcessors()));
        Host.processor().ifPresent(name -> annotations.put("client.cpu", name));
        annotations.put("client.transport", Transport.name());
        if (endpoint.address().tls()) {
            annotations.put("client.tls", TlsContexts.name());
        }
    }

    void describe(ServerInfo server) {
        if (!server.model().isEmpty()) {
            annotations.put("endpoint.model", server.model());
        }
        if (server.maxModelLen() > 0) {
            annotations.put("endpoint.maxModelLen", Integer.toString(server.maxModelLen()));
        }
        if (server.isSimulator()) {
            annotations.add(SIMULATED);
        }
    }

    void describeWarmup(Phase.Outcome warmup) {
        List<RequestRow> rows = warmup.window().rows();
        List<RequestRow> failed =
                rows.stream().filter(row -> row.failure().isPresent()).toList();
        if (!failed.isEmpty() && warmup.stoppedBecause() == null) {
            String share = Text.count(failed.size()) + " of " + Text.count(rows.size(), "warm-up request");
            annotations.warn(
                    Finding.Kind.SETUP,
                    share + " failed, so the server may still have been cold. The first: " + failed.get(0).failure);
        }
    }

    /** Returns the data of one window of a run that is still going on. A window is not audited. */
    RunData ofWindow(Instant startedAt, Window window, Map<Metric, Double> client, boolean simulated) {
        return RunData.of(startedAt, false, window, plan)
                .plus(metadata(), client, simulated ? List.of(SIMULATED) : List.of());
    }

    RunResult unstarted(String because) {
        annotations.warn(
                Finding.Kind.INCOMPLETE, "This run measured nothing, because " + annotations.clean(because) + ".");
        return assemble(Instant.now(), false, Window.EMPTY);
    }

    void describeTokenizerCalls(int duringRun) {
        if (duringRun > 0) {
            annotations.warn(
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
            annotations.warn(
                    Finding.Kind.INCOMPLETE,
                    "The run is incomplete: it stopped after sending " + sent + ", because "
                            + annotations.clean(outcome.stoppedBecause())
                            + ". The slowest requests are the likeliest to be missing.");
        }
        parts.forEach(part -> part.describeEnd(outcome.stoppedBecause() != null));
        if (outcome.simulated()) {
            annotations.add(SIMULATED);
        }
        outcome.health().describe(annotations);
        // A long run keeps only a sample of its rows, and recounting the sample could not correct the totals.
        Window window = outcome.window().totals() != null
                ? outcome.window()
                : outcome.window().recounted(tokenCounts(rows, parts.get(0).tokenizer));
        return assemble(outcome.startedAt(), outcome.stoppedBecause() == null, window);
    }

    /**
     * Counts the tokens of the replies that came with no usage. It tokenizes whole texts, because the counts of single
     * events would not add up.
     */
    private Map<RequestRow, Integer> tokenCounts(List<RequestRow> rows, TokenizerChoice choice) {
        Map<RequestRow, Integer> counts = new HashMap<>();
        try {
            for (RequestRow row : rows) {
                String text = row.text;
                // Only the first choice's text is kept.
                if (row.estimated
                        && !row.isTokenized
                        && row.choices == 1
                        && row.isSuccessful()
                        && text != null
                        && !text.isEmpty()) {
                    choice.get().ifPresent(tokenizer -> counts.put(row, tokenizer.encode(text).length));
                }
            }
        } catch (Throwable e) {
            annotations.warn(
                    Finding.Kind.ESTIMATED_TOKENS,
                    "Some replies could not be tokenized and count one token an event: "
                            + annotations.clean(Text.reason(e)));
        }
        return counts;
    }

    private RunResult assemble(Instant startedAt, boolean complete, Window window) {
        Secrets echoed = annotations.longSecrets();
        for (RequestRow row : window.rows()) {
            if (row.text != null) {
                row.text = new Secrets(row.ownSecrets).onlyLongValues().scrub(echoed.scrub(row.text));
            }
            row.ownSecrets = List.of();
        }
        RunData data = RunData.of(startedAt, complete, window, plan).plus(metadata(), Map.of(), annotations.findings());
        return new MeasuredRun(data.plus(Map.of(), Map.of(), Audit.byPart(data, Protocols::factsOf)));
    }

    private Map<String, String> metadata() {
        return Copies.joined(Copies.joined(annotations.metadata(), test.facts()), test.get(METADATA));
    }
}
