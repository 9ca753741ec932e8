package dev.streamgauge.workload;

import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.UserFunctions;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Metric;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What to send and when. Immutable: each method returns a copy and does no I/O.
 *
 * <pre>{@code
 * Workload load = Workload.of(Dataset.random(1024, 1024)).requests(640).maxConcurrency(64).ignoreEos();
 * }</pre>
 *
 * <p>By default 1,000 streaming requests go to the completions route, all at once, with seed 0.
 */
public final class Workload extends SpecHolder<WorkloadSpec> {

    private Workload(WorkloadSpec spec) {
        super(spec);
    }

    /** Sends that dataset's requests, at an unlimited rate unless one is set. */
    public static Workload of(Dataset dataset) {
        DatasetSpec spec = DatasetSpec.of(Checks.notNull("dataset", dataset));
        Workload workload = new Workload(WorkloadSpec.of(new WorkloadPart("", Settings.NONE, spec, null)));
        return spec.needsMessages() ? workload.chat() : workload;
    }

    /**
     * Sends all of a trace once, at its recorded times, with {@link #ignoreEos}. A {@link #rate} replaces the times. For an
     * agent trace, the count, the rate and the cap count sessions.
     */
    public static Workload replay(Trace trace) {
        Checks.notNull("trace", trace);
        Settings replayed = Settings.of(SELF_TIMED, true).with(WITHOUT_REPEATS, true);
        return new Workload(WorkloadSpec.of(new WorkloadPart("", replayed, Specs.of(trace), null))).ignoreEos();
    }

    /** Several named workloads at once, each with its own count, rate and cap, and with figures of its own. */
    public static Mix mix() {
        return new Mix(List.of());
    }

    private Workload changed(UnaryOperator<WorkloadPart> change) {
        return new Workload(spec().changed(change));
    }

    private <T> Workload with(Setting<T> setting, T value) {
        return changed(part -> part.with(setting, value));
    }

    /** How many requests, or conversations, to measure. */
    public Workload requests(int count) {
        return with(REQUESTS, count);
    }

    /**
     * Stops sending after this long, or sooner if a number of requests is set too, and lets those in flight finish. It
     * needs a rate or a concurrency cap.
     */
    public Workload duration(Duration duration) {
        return with(DURATION, duration);
    }

    /** The most requests in flight at once. One that is due waits for a free slot, and the result shows the wait. */
    public Workload maxConcurrency(int cap) {
        return with(MAX_CONCURRENCY, cap);
    }

    /** When requests fall due; the default is all at once. A workload that has {@link #stage stages} cannot have a rate too. */
    public Workload rate(Rate rate) {
        return changed(part -> {
            if (part.settings().has(STAGES)) {
                throw new IllegalArgumentException(
                        "rate is " + rate
                                + ", but the workload has stages, which set its rate; add another stage, or leave the stages out");
            }
            return part.withArrivals(Specs.of(Checks.notNull("rate", rate)));
        });
    }

    /**
     * Adds a stage, in which requests fall due at that rate for that long. Stages follow one another with no pause, and
     * take the place of a {@link #rate} and a {@link #duration}. A ramp here changes evenly with time.
     */
    public Workload stage(Duration length, Rate rate) {
        Checks.notNull("rate", rate);
        return changed(part -> part.withSettings(part.settings().without(DURATION))
                .withArrivals(part.arrivals().then(Checks.positive("a stage's length", length), Specs.of(rate))));
    }

    /** Sends this many unmeasured requests first, under the same cap but at no set rate, with prompts of their own. */
    public Workload warmups(int count) {
        return with(WARMUPS, count);
    }

    /**
     * Repeats the very same prompts and send times, which follow from this seed, the iteration and the rest of the workload. Without
     * a seed the lengths and times repeat, and made-up text is fresh in each run, so that it misses the server's prefix cache.
     */
    public Workload seed(long seed) {
        return with(SEED, new WorkloadSettings.Seed(seed, false));
    }

    /** Picks a seed now, so that the lengths, the send times and a file's sample differ from earlier runs too. The result records it. */
    public Workload randomSeed() {
        return with(SEED, WorkloadSettings.Seed.random());
    }

    /** Sends to {@code /v1/chat/completions}. */
    public Workload chat() {
        return api(Api.CHAT);
    }

    /** Speaks this API, at its usual route unless the endpoint has another. */
    public Workload api(Api api) {
        return changed(Checks.notNull("api", api)::applyTo);
    }

    /** How many texts each request to {@link Api#EMBEDDINGS} or {@link Api#RERANK} carries; the default is 1. */
    public Workload batchSize(int inputs) {
        return with(BATCH_SIZE, inputs);
    }

    /** Sends each request or conversation to one of these LoRA adapters, drawn at random, as its {@code model}. */
    public Workload adapters(List<String> names) {
        return with(ADAPTERS, names).with(ADAPTER_ASSIGNMENT, "random");
    }

    /** Sends each request or conversation to the next of these LoRA adapters in turn, as its {@code model}. */
    public Workload adaptersInTurn(List<String> names) {
        return with(ADAPTERS, names).with(ADAPTER_ASSIGNMENT, "round-robin");
    }

    /**
     * Sends a request again, up to this many times, after a 429, 503 or 529. It waits as {@code Retry-After} says, keeps its slot,
     * and its clock runs on. By default nothing is retried.
     */
    public Workload retries(int most) {
        return with(RETRIES, most);
    }

    /** Gives each request an id that starts with this. It is sent as {@code X-Request-Id}, and kept in the result. */
    public Workload requestIdPrefix(String prefix) {
        return with(REQUEST_ID_PREFIX, prefix);
    }

    /** Without streaming a result has no TTFT, TPOT or ITL. */
    public Workload streaming(boolean streaming) {
        return with(WITHOUT_STREAMING, !streaming);
    }

    /** Ends the run early when the dataset runs out, where the default is to start it over. */
    public Workload withoutRepeats() {
        return with(WITHOUT_REPEATS, true);
    }

    /** Gives each run the metric {@link Metric#GOODPUT}, by these limits, so that it can be an objective or be gated. */
    public Workload goodput(Goodput limits) {
        Checks.notNull("limits", limits);
        Map<String, Duration> byLatency = Specs.of(limits).byLatency();
        Checks.atLeast("the number of goodput limits", byLatency.size(), 1);
        return with(GOODPUT_LIMITS, byLatency);
    }

    /**
     * Names the tokenizer, as for {@link Tokenizer#load}; the run fails if it does not load. By default a run tries
     * the model's name, then the server's {@code /tokenize}, and then does without.
     */
    public Workload tokenizer(String pathOrModelName) {
        return changed(part -> part.with(TOKENIZER, pathOrModelName).withTokenizer(null));
    }

    /** Measures prompts with this, in place of the model's own tokenizer. */
    public Workload tokenizer(Tokenizer tokenizer) {
        return changed(part -> part.withSettings(part.settings().without(TOKENIZER))
                .withTokenizer(Checks.notNull("tokenizer", tokenizer)));
    }

    /** Has the server generate every token asked for, past any end-of-sequence token. */
    public Workload ignoreEos() {
        return extraBody("ignore_eos", true);
    }

    /** Like every sampling setting, this is left to the server unless set. */
    public Workload temperature(double temperature) {
        Checks.require(temperature >= 0, "temperature", temperature, "0 or more");
        return extraBody("temperature", temperature);
    }

    /** Nucleus sampling, above 0 and at most 1. Unset, the server decides. */
    public Workload topP(double probability) {
        Checks.require(probability > 0 && probability <= 1, "topP", probability, "a number above 0 and at most 1");
        return extraBody("top_p", probability);
    }

    /** Samples from only this many of the likeliest tokens. vLLM reads 0 and -1 as no limit. */
    public Workload topK(int count) {
        return extraBody("top_k", Checks.atLeast("topK", count, -1));
    }

    /**
     * Sets a top-level field of every request's JSON body, such as {@code min_p}. It replaces a field of ours with the
     * same name.
     *
     * @param value a string, number, boolean, {@code List} or {@code Map}; or null, to send requests without that field
     */
    public Workload extraBody(String name, @Nullable Object value) {
        Object frozen = Json.frozen(Checks.notBlank("the name of an extraBody field", name), value);
        return changed(part -> part.withBodyField(name, frozen));
    }

    /** Adds an HTTP header to everything that the run sends. Its value never reaches a log or a result. */
    public Workload header(String name, String value) {
        Checks.notNull("name", name);
        return changed(
                part -> part.with(HEADERS, Copies.plus(part.get(HEADERS), name, Checks.notNull("value", value))));
    }

    /**
     * Gives each request or conversation the file's next line as the value of this header, such as a token for each user. After the
     * last line it starts over. The values never reach a log or a result.
     */
    public Workload headerFile(String name, Path file) {
        String path = Checks.notNull("headerFile", file).toString();
        return changed(part -> part.with(
                WorkloadSettings.HEADER_FILES,
                Copies.plus(part.get(WorkloadSettings.HEADER_FILES), Checks.headerName(name), path)));
    }

    /**
     * Adds headers of its own to each request or conversation, in place of any others of those names. The function is called once
     * for each, before its clock starts and never by an event loop. The values never reach a log or a result.
     */
    public Workload headersPerSession(Function<Session, Map<String, String>> headers) {
        Checks.notNull("headersPerSession", headers);
        return withFunctions(own -> own.withSessionHeaders(Copies.plus(own.sessionHeaders(), headers)));
    }

    /** Like {@link #headersPerSession}, but the function is called for each turn, with that turn's number from 1. */
    public Workload headersPerRequest(BiFunction<Session, Integer, Map<String, String>> headers) {
        Checks.notNull("headersPerRequest", headers);
        return withFunctions(own -> own.withRequestHeaders(Copies.plus(own.requestHeaders(), headers)));
    }

    private Workload withFunctions(UnaryOperator<UserFunctions> change) {
        return changed(part -> part.withFunctions(change.apply(part.functions())));
    }

    /** Keeps this header of each reply, for {@code RequestResult.responseHeaders}. A value that looks like a secret is redacted. */
    public Workload keepResponseHeader(String name) {
        return changed(part -> part.with(
                WorkloadSettings.RESPONSE_HEADERS,
                Copies.plus(part.get(WorkloadSettings.RESPONSE_HEADERS), Checks.anyHeaderName(name))));
    }

    /**
     * Fails each reply for which the check returns false or throws, with the kind {@code check} and this name. Checks run on one
     * thread of their own, after the reply's clock has stopped, and no later request waits for them.
     */
    public Workload check(String name, Predicate<CheckedReply> check) {
        Checks.notBlank("the name of a check", name);
        Checks.notNull("check", check);
        return withFunctions(own -> {
            Checks.require(!own.checks().containsKey(name), "the name of two checks", name, "another for one of them");
            return own.withChecks(Copies.plus(own.checks(), name, check));
        });
    }

    /** Adds a {@link #check} that the regular expression is found somewhere in the reply's text. */
    public Workload checkMatches(String name, String regex) {
        return withPattern(WorkloadSettings.REQUIRED_TEXT, name, regex);
    }

    /** Adds a {@link #check} that the regular expression is found nowhere in the reply's text. */
    public Workload checkDoesNotMatch(String name, String regex) {
        return withPattern(WorkloadSettings.FORBIDDEN_TEXT, name, regex);
    }

    private Workload withPattern(Setting<Map<String, String>> checks, String name, String regex) {
        Checks.notBlank("the name of a check", name);
        Checks.notNull(checks.javaName(), regex);
        return changed(part -> {
            Checks.require(
                    !part.get(checks).containsKey(name), "the name of two checks", name, "another for one of them");
            return part.with(checks, Copies.plus(part.get(checks), name, regex));
        });
    }

    /**
     * Has the users of this share of the requests, from 0 to 1, give up if their reply has not ended this long after the send. Such a
     * request is cancelled, ends its conversation, and counts neither as a success nor as a failure.
     */
    public Workload cancel(double share, Duration after) {
        return with(WorkloadSettings.CANCEL_SHARE, share).with(WorkloadSettings.CANCEL_AFTER, after);
    }

    /** Names the header in which each conversation sends its own id, for routers to go by. The default is X-Session-ID. */
    public Workload sessionHeader(String name) {
        return with(SESSION_HEADER, name);
    }

    /**
     * States the context length, in place of the one that the server gives. Longer requests are left out and counted,
     * and conversations use this length to detect an overflow.
     */
    public Workload maxModelLen(int tokens) {
        return with(MAX_MODEL_LEN, tokens);
    }

    @Override
    public String toString() {
        return "Workload" + Json.toText(spec().plan().redacted().fields().get("workload"));
    }

    /** The parts of a mix so far. Immutable. */
    public static final class Mix {
        private static final int MAX_PARTS = 16;

        private final List<WorkloadPart> parts;

        private Mix(List<WorkloadPart> parts) {
            this.parts = parts;
        }

        /** Adds one of up to 16 parts. Its name, of letters, digits, dashes and underscores, goes into its metrics' names. */
        public Mix add(String name, Workload part) {
            Checks.matching("a part's name", name, "[\\w-]{1,40}", "up to 40 letters, digits, dashes and underscores");
            Checks.require(
                    parts.stream().noneMatch(other -> other.name().equals(name)),
                    "the name of two parts",
                    name,
                    "another for one of them");
            Checks.require(!part.spec().isMix(), "the part " + name, "a mix", "its parts, one by one");
            Checks.between("the number of parts", parts.size() + 1, 1, MAX_PARTS);
            return new Mix(Copies.plus(parts, part.spec().first().withName(name)));
        }

        /** A setting that is made on the mix, such as a duration or a seed, is made on every part. */
        public Workload build() {
            Checks.between("the number of parts", parts.size(), 1, MAX_PARTS);
            return new Workload(new WorkloadSpec(parts));
        }
    }
}
