package dev.streamgauge.workload;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import dev.streamgauge.workload.internal.Finite;
import dev.streamgauge.workload.internal.WorkloadSettings;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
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
public final class Workload {
    static {
        WorkloadSettings.readWith(workload -> workload.settings);
    }

    private final WorkloadSettings settings;

    private Workload(WorkloadSettings settings) {
        this.settings = settings;
    }

    /** Sends that dataset's requests, at an unlimited rate unless one is set. */
    public static Workload of(Dataset dataset) {
        WorkloadSettings settings = new WorkloadSettings(requireNonNull(dataset, "dataset"));
        settings.datasetFile = dataset instanceof FileDataset fromFile ? fromFile.file() : null;
        settings.fileOutputTokens = dataset instanceof FileDataset fromFile ? fromFile.outputTokens() : 0;
        settings.lengths = dataset instanceof RandomDataset random ? random.lengths() : null;
        settings.ignoresSeed = dataset instanceof Finite || (dataset instanceof FileDataset file && !file.isShuffled());
        return new Workload(settings);
    }

    /** How many requests to measure. */
    public Workload requests(int count) {
        return with(copy -> copy.requests = Checks.atLeast("requests", count, 1));
    }

    /**
     * Stops sending after this long, or sooner if a number of requests is set too, and lets those in flight finish. It
     * needs a rate or a concurrency cap.
     */
    public Workload duration(Duration duration) {
        return with(copy -> copy.duration = Checks.positive("duration", duration));
    }

    /** The most requests in flight at once. One that is due waits for a free slot, and the result shows the wait. */
    public Workload maxConcurrency(int cap) {
        return with(copy -> copy.maxConcurrency = Checks.atLeast("maxConcurrency", cap, 1));
    }

    /** When requests fall due; the default is all at once. */
    public Workload rate(Rate rate) {
        return with(copy -> copy.arrivals = rate.arrivals());
    }

    /** Sends this many unmeasured requests first, under the same cap but at no set rate, with prompts of their own. */
    public Workload warmups(int count) {
        return with(copy -> copy.warmups = Checks.atLeast("warmups", count, 0));
    }

    /** Prompts and send times follow from this seed, the iteration and the rest of the workload. */
    public Workload seed(long seed) {
        return with(copy -> copy.seed = seed);
    }

    /** Picks a seed now, for a server that may have cached earlier runs. The result records it. */
    public Workload randomSeed() {
        return seed(ThreadLocalRandom.current().nextLong(1, 1L << 53));
    }

    /** Sends to {@code /v1/chat/completions}. */
    public Workload chat() {
        return with(copy -> copy.chat = true);
    }

    /** Without streaming a result has no TTFT, TPOT or ITL. */
    public Workload streaming(boolean streaming) {
        return with(copy -> copy.streaming = streaming);
    }

    /** Ends the run early when the dataset runs out, where the default is to start it over. */
    public Workload withoutRepeats() {
        return with(copy -> copy.reusePrompts = false);
    }

    /**
     * Names the tokenizer, as for {@link Tokenizer#load}; the run fails if it does not load. By default a run tries
     * the model's name, then the server's {@code /tokenize}, and then does without.
     */
    public Workload tokenizer(String pathOrModelName) {
        return with(copy -> {
            copy.tokenizerName = Checks.notBlank("tokenizer", pathOrModelName);
            copy.tokenizer = null;
        });
    }

    /** Measures prompts with this, in place of the model's own tokenizer. */
    public Workload tokenizer(Tokenizer tokenizer) {
        return with(copy -> {
            copy.tokenizer = requireNonNull(tokenizer, "tokenizer");
            copy.tokenizerName = null;
        });
    }

    /** Has the server generate every token asked for, past any end-of-sequence token. */
    public Workload ignoreEos() {
        return extraBody("ignore_eos", true);
    }

    /** Like every sampling setting, this is left to the server unless set. */
    public Workload temperature(double temperature) {
        if (!(temperature >= 0)) {
            throw new IllegalArgumentException("temperature is " + temperature + "; use 0 or more");
        }
        return extraBody("temperature", temperature);
    }

    /** Nucleus sampling, above 0 and at most 1. Unset, the server decides. */
    public Workload topP(double probability) {
        if (!(probability > 0 && probability <= 1)) {
            throw new IllegalArgumentException("topP is " + probability + "; use a number above 0 and at most 1");
        }
        return extraBody("top_p", probability);
    }

    /** vLLM reads 0 and -1 as no limit. */
    public Workload topK(int count) {
        return extraBody("top_k", Checks.atLeast("topK", count, -1));
    }

    /**
     * Sets a top-level field of every request's JSON body, such as {@code min_p}. It replaces a field of ours with the
     * same name.
     *
     * @param value a string, number, boolean, null, {@code List} or {@code Map}
     */
    public Workload extraBody(String name, @Nullable Object value) {
        Object frozen = Json.frozen(Checks.notBlank("the name of an extraBody field", name), value);
        return name.equals("stream") && frozen instanceof Boolean streaming
                ? streaming(streaming)
                : with(copy -> copy.body.put(name, frozen));
    }

    /** Adds an HTTP header to everything that the run sends. Its value never reaches a log or a result. */
    public Workload header(String name, String value) {
        return with(copy -> copy.headers.put(Checks.headerName(name), Checks.headerValue("the header " + name, value)));
    }

    private Workload with(Consumer<WorkloadSettings> change) {
        WorkloadSettings copy = settings.copy();
        change.accept(copy);
        return new Workload(copy);
    }

    @Override
    public String toString() {
        return "Workload" + settings.describe();
    }
}
