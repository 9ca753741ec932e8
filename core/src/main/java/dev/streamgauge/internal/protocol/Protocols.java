package dev.streamgauge.internal.protocol;

import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.measure.RunFacts;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.workload.WorkloadException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Lists every {@link Protocol} that Streamgauge supports, and finds one by its name, backend, route or workload. It
 * also refuses a workload that its API cannot carry, and tells the audit what to expect of each part of a run.
 */
public final class Protocols {
    public static final Protocol COMPLETIONS = new OpenAiCompletions();
    public static final Protocol CHAT = new OpenAiChat();
    public static final Protocol RESPONSES = new OpenAiResponses();
    public static final Protocol MESSAGES = new AnthropicMessages();
    public static final Protocol OLLAMA = new OllamaChat();
    public static final Protocol EMBEDDINGS = new Pooling.Embeddings();
    public static final Protocol RERANK = new Pooling.Rerank();
    public static final List<Protocol> ALL =
            List.of(COMPLETIONS, CHAT, RESPONSES, MESSAGES, OLLAMA, EMBEDDINGS, RERANK);

    private Protocols() {}

    public static Protocol of(WorkloadPart part) {
        return of(part.settings());
    }

    public static Protocol of(Settings part) {
        return CustomApiSettings.isCustom(part)
                ? new CustomProtocol(part)
                : find(part.get(API)).orElseThrow();
    }

    /** Returns what the audit should expect of one part of a run. */
    public static RunFacts factsOf(RunPlan plan, String partName) {
        Settings part = plan.workloadOf(partName);
        Protocol api = of(part);
        // A service may well send plain text or a JSON document in one piece.
        boolean isStreamed = api instanceof CustomProtocol custom
                ? !Set.of(ReplyShape.Format.TEXT, ReplyShape.Format.JSON)
                        .contains(custom.shape().format())
                : api.generates() && !part.get(WITHOUT_STREAMING);
        return new RunFacts(
                api.takesMessages(),
                part.get(EXTRA_BODY),
                isStreamed,
                part.find(MAX_CONCURRENCY).orElse(0) / plan.shard().count(),
                api.lengthField(),
                api.endOfSequenceCaveat());
    }

    /** Refuses a workload whose API cannot carry it. */
    public static void requireSuited(WorkloadSpec workload) {
        for (WorkloadPart part : workload.parts()) {
            Protocol api = of(part);
            if (part.hasCustomApi()) {
                CustomProtocol.requireSuited(part);
            }
            if (part.settings().has(WorkloadSettings.CANCEL_SHARE)
                    && !part.settings().has(WorkloadSettings.CANCEL_AFTER)) {
                throw SettingException.about(
                        WorkloadSettings.CANCEL_SHARE,
                        "needs the time after which users give up; add " + WorkloadSettings.CANCEL_AFTER.flag());
            }
            if (!api.generates()
                    && (part.settings().has(WorkloadSettings.REQUIRED_TEXT)
                            || part.settings().has(WorkloadSettings.FORBIDDEN_TEXT))) {
                throw new WorkloadException("A check is on a reply's text, which the " + api.name()
                        + " API does not write; leave the check out");
            }
            if (part.dataset().needsMessages() && !api.takesMessages()) {
                throw new WorkloadException("Conversations and images need an API that takes messages, and this one is "
                        + api.name() + "; use chat, responses, messages or ollama");
            }
            if (part.dataset().session() == DatasetSpec.Session.TRACE_RECORD && !api.generates()) {
                throw new WorkloadException(
                        "A trace asks for replies, which the " + api.name() + " API does not write; use another");
            }
            if (part.get(BATCH_SIZE) > 1 && api.generates()) {
                throw new WorkloadException("The batch size is " + part.get(BATCH_SIZE) + ", and the " + api.name()
                        + " API takes one prompt a request; use embeddings or rerank, or leave it out");
            }
        }
    }

    /** Refuses a workload that the simulator cannot serve. */
    public static void requireSimulatable(WorkloadSpec workload) {
        if (workload.parts().stream().anyMatch(WorkloadPart::hasCustomApi)) {
            throw new WorkloadException(
                    "The simulator stands in for a model, and cannot serve a custom API in place of your service."
                            + " Start it as your service's model (streamgauge simulate, or Simulator.start), and measure the service");
        }
    }

    public static Optional<Protocol> find(String name) {
        return ALL.stream().filter(protocol -> protocol.name().equals(name)).findFirst();
    }

    /** Returns the protocols, keyed by each name that {@code --backend} accepts. */
    public static Map<String, Protocol> byBackend() {
        Map<String, Protocol> named = new LinkedHashMap<>();
        ALL.forEach(protocol -> protocol.backends().forEach(backend -> named.put(backend, protocol)));
        return named;
    }

    /**
     * Finds the protocol whose route matches the end of a path. Gateways change the start of a path, including the
     * version.
     */
    public static Optional<Protocol> servedAt(String path) {
        return ALL.stream()
                .filter(protocol -> path.endsWith(protocol.route().replaceFirst("^/v1", "")))
                .max(Comparator.comparingInt(protocol -> protocol.route().length()));
    }
}
