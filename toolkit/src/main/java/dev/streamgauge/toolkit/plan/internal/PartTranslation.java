package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.MULTI_TURN;
import static dev.streamgauge.internal.plan.EndpointSettings.ROUTE;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.RequestBodies;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.workload.WorkloadException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes one workload, or one part of a mix, from settings in vLLM's spellings or ours, with the defaults of vLLM's
 * client. It chooses the API, the arrivals, the number of requests and the fields of the request body, and refuses
 * settings that do not go together.
 */
final class PartTranslation {
    private static final int DEFAULT_PROMPTS = 1000;

    private final SettingReader given;
    private final DatasetTranslation dataset;
    private final boolean hasVllmDefaults;
    private final Settings custom;
    private final Protocol api;

    PartTranslation(SettingReader given) {
        this.given = given;
        this.dataset = new DatasetTranslation(given);
        this.hasVllmDefaults = !given.get(WITHOUT_VLLM_DEFAULTS);
        this.custom = given.take(CustomApiSettings.CUSTOM_API);
        this.api = isCustom() ? customProtocol() : protocol();
    }

    private boolean isCustom() {
        return !custom.given().isEmpty() || given.get(API).equals(CustomApiSettings.API_NAME);
    }

    private Protocol customProtocol() {
        if (given.has(BACKEND) || (given.has(API) && !given.get(API).equals(CustomApiSettings.API_NAME))) {
            throw SettingException.about(
                    given.has(BACKEND) ? BACKEND : API,
                    "names an engine's API, and "
                            + custom.given().stream().findFirst().orElse(API).flag()
                            + " is for a custom one; leave one of the two out");
        }
        return Protocols.of(custom.with(API, CustomApiSettings.API_NAME));
    }

    WorkloadPart translate(String name) {
        Settings settings = given.take(DURATION, WARMUPS, SEED, WITHOUT_REPEATS)
                .plus(given.take(WorkloadSettings.REQUEST).without(EXTRA_BODY))
                .with(API, api.name())
                .plus(custom)
                .withIfGiven(MAX_CONCURRENCY, maxConcurrency().orElse(null))
                .plus(arrivals().settings());
        if (dataset.kind.isTrace() && hasVllmDefaults) {
            settings = settings.with(WITHOUT_REPEATS, true);
        }
        if (settings.has(ADAPTER_ASSIGNMENT) && !settings.has(ADAPTERS)) {
            settings = settings.without(ADAPTER_ASSIGNMENT);
        }
        checkDuration(settings);
        DatasetSpec source = Datasets.of(dataset.translate(api.equals(Protocols.RERANK)));
        WorkloadPart part = withBody(new WorkloadPart(name, withRequestCount(settings), source, null));
        try {
            Protocols.requireSuited(WorkloadSpec.of(part));
        } catch (WorkloadException e) {
            throw isCustom() ? new IllegalArgumentException(Text.reason(e), e) : unsuitableApi(Text.reason(e));
        }
        return part;
    }

    /**
     * Chooses the API from the backend, the route or the dataset. vLLM needs both a backend and a route for chat, but
     * here either is enough.
     */
    private Protocol protocol() {
        String path = given.find(ROUTE).orElse("").replaceFirst("/?(\\?.*)?$", "");
        Optional<Protocol> byRoute = Protocols.servedAt(path);
        Optional<Protocol> named = given.has(API)
                ? Protocols.find(given.get(API))
                : given.find(BACKEND)
                        .map(backend -> SettingValues.choice(BACKEND.flag(), backend, Protocols.byBackend()));
        if (named.isPresent() && byRoute.isPresent() && !named.equals(byRoute)) {
            throw SettingValues.bad(
                    ROUTE.flag(),
                    path,
                    "that does not suit "
                            + (given.has(API)
                                    ? API.flag() + " " + given.get(API)
                                    : BACKEND.flag() + " " + given.get(BACKEND))
                            + ". Leave one of the two out");
        }
        return named.or(() -> byRoute).orElseGet(this::datasetProtocol);
    }

    private Protocol datasetProtocol() {
        if (dataset.kind == DatasetKind.RANDOM_TO_RERANK) {
            return Protocols.RERANK;
        }
        if (dataset.firstBody.filter(RequestBodies::isForResponses).isPresent()) {
            return Protocols.RESPONSES;
        }
        boolean hasMessages =
                dataset.firstBody.filter(body -> body.containsKey("messages")).isPresent();
        return dataset.needsMessages() || hasMessages ? Protocols.CHAT : Protocols.COMPLETIONS;
    }

    private IllegalArgumentException unsuitableApi(String why) {
        return given.has(API)
                ? SettingValues.bad(API.flag(), api.name(), why)
                : SettingValues.bad(
                        BACKEND.flag(),
                        given.find(BACKEND).orElse(api.backends().get(0)),
                        why);
    }

    private Optional<Integer> maxConcurrency() {
        return given.get(MULTI_TURN) && given.has(CONVERSATION_CAP)
                ? given.find(CONVERSATION_CAP)
                : given.find(MAX_CONCURRENCY);
    }

    private Arrivals arrivals() {
        if (dataset.kind.isTrace() && !given.get(NOT_SELF_TIMED) && !given.has(STAGES)) {
            // vLLM's timed_trace keeps its times even if a rate is given.
            boolean selfTimedByDefault = dataset.kind == DatasetKind.TIMED_TRACE
                    || !Arrivals.of(rateSettings()).isPaced();
            if (given.get(SELF_TIMED) || (selfTimedByDefault && hasVllmDefaults)) {
                given.markUnused(REQUEST_RATE, RAMP);
                return Arrivals.RECORDED;
            }
        }
        return Arrivals.of(rateSettings());
    }

    private Settings rateSettings() {
        return given.take(REQUEST_RATE, BURSTINESS, RAMP, RAMP_START, RAMP_END, STAGES);
    }

    private static void checkDuration(Settings settings) {
        if (settings.has(STAGES) && settings.has(DURATION)) {
            throw SettingException.about(STAGES, "sets the duration, so leave out " + DURATION.flag());
        }
        if (settings.has(DURATION)
                && !settings.has(MAX_CONCURRENCY)
                && !Arrivals.of(settings).isPaced()) {
            throw SettingException.about(
                    DURATION,
                    "with no rate and no cap would send without limit; add --request-rate or --max-concurrency");
        }
    }

    private Settings withRequestCount(Settings settings) {
        if (given.has(REQUESTS)) {
            return settings.plus(given.take(REQUESTS));
        }
        int batchSize = settings.get(BATCH_SIZE);
        Optional<Integer> prompts = given.find(NUM_PROMPTS);
        if (prompts.isEmpty()) {
            boolean isTimed = settings.has(DURATION) || settings.has(STAGES);
            boolean usesVllmCount =
                    hasVllmDefaults && !isTimed && (batchSize > 1 || dataset.kind == DatasetKind.TIMED_TRACE);
            return usesVllmCount ? settings.with(REQUESTS, (DEFAULT_PROMPTS - 1) / batchSize + 1) : settings;
        }
        if (prompts.get() > 0) {
            return settings.with(REQUESTS, (prompts.get() - 1) / batchSize + 1);
        }
        if (dataset.kind != DatasetKind.JSON_LINES) {
            throw SettingException.about(NUM_PROMPTS, "is " + prompts.get() + "; use 1 or more");
        }
        // Warm-ups take the first records, so with warm-ups the file must repeat to measure those records.
        return settings.with(REQUESTS, (dataset.countRecords() - 1) / batchSize + 1)
                .with(WITHOUT_REPEATS, settings.get(WARMUPS) == 0);
    }

    private WorkloadPart withBody(WorkloadPart base) {
        if (dataset.needsMessages() && !api.takesMessages()) {
            throw unsuitableApi((given.get(MULTI_TURN) ? "--multi-turn needs" : "images need")
                    + " the chat route, so use openai-chat");
        }
        Json.Fields body = Json.object();
        boolean usesVllmBody = hasVllmDefaults && !isCustom() && !given.get(WITHOUT_VLLM_BODY) && !given.has(RERUN);
        // Replies to random prompts would otherwise end at unpredictable lengths.
        if (given.get(IGNORE_EOS)
                || (hasVllmDefaults && dataset.kind.isTrace())
                || (usesVllmBody && dataset.isRandom() && api.generates())) {
            body.put("ignore_eos", true);
        }
        // vLLM's client always overrides a model's own repetition penalty on this route, and a penalty costs time.
        if (usesVllmBody
                && api.equals(Protocols.COMPLETIONS)
                && dataset.firstBody.isEmpty()
                && dataset.kind != DatasetKind.TRACE) {
            body.put("repetition_penalty", 1.0);
        }
        given.find(TEMPLATE_ARGUMENTS).ifPresent(arguments -> body.put("chat_template_kwargs", arguments));
        for (Setting<?> sampling : VllmFlags.SAMPLING.all()) {
            given.find(sampling).ifPresent(value -> body.put(sampling.key().replace('-', '_'), value));
        }
        given.find(LOGPROBS).ifPresent(count -> {
            if (api.takesMessages()) {
                body.with("logprobs", true).with("top_logprobs", count);
            } else {
                body.with("logprobs", count);
            }
        });
        body.putAll(given.get(EXTRA_BODY));
        WorkloadPart part = base;
        for (Map.Entry<String, @Nullable Object> field : body.entrySet()) {
            part = part.withBodyField(
                    Checks.notBlank("the name of a field in " + EXTRA_BODY.flag(), field.getKey()), field.getValue());
        }
        return part;
    }
}
