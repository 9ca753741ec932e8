package dev.streamgauge.workload.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The contents of a {@link Workload}. A workload changes only its own fresh copy, so treat these as read-only. */
public final class WorkloadSettings {
    private static final int DEFAULT_REQUESTS = 1000;
    private static final int DIGESTED_BYTES = 1 << 20;
    private static volatile @Nullable Function<Workload, WorkloadSettings> reader;

    public final Dataset dataset;
    public @Nullable Path datasetFile;

    /** What replaces the output lengths of that file; 0 if nothing does. */
    public int fileOutputTokens;
    /** Null unless the dataset is random. */
    public @Nullable Lengths lengths;

    /** Whether every iteration sends the same prompts, whatever its seed. */
    public boolean ignoresSeed;

    /** 0 if not set. */
    public int requests;

    public @Nullable Duration duration;
    /** 0 for no cap. */
    public int maxConcurrency;

    public Arrivals arrivals = Arrivals.UNLIMITED;
    public int warmups;
    public long seed;
    public boolean chat;
    public boolean streaming = true;
    public boolean reusePrompts = true;
    public @Nullable Tokenizer tokenizer;
    public @Nullable String tokenizerName;
    public Map<String, @Nullable Object> body = Map.of();
    public Map<String, String> headers = Map.of();

    /** In tokens, with any shared prefix counted in the input. */
    public record Lengths(int minInput, int maxInput, int minOutput, int maxOutput) {
        public boolean vary() {
            return minInput < maxInput || minOutput < maxOutput;
        }
    }

    public WorkloadSettings(Dataset dataset) {
        this.dataset = dataset;
    }

    /** Lets {@link Workload} open its settings to the client without making them API. */
    public static void readWith(Function<Workload, WorkloadSettings> workloadReader) {
        reader = workloadReader;
    }

    public static WorkloadSettings of(Workload workload) {
        return requireNonNull(reader).apply(workload);
    }

    public WorkloadSettings copy() {
        WorkloadSettings copy = new WorkloadSettings(dataset);
        copy.datasetFile = datasetFile;
        copy.fileOutputTokens = fileOutputTokens;
        copy.lengths = lengths;
        copy.ignoresSeed = ignoresSeed;
        copy.requests = requests;
        copy.duration = duration;
        copy.maxConcurrency = maxConcurrency;
        copy.arrivals = arrivals;
        copy.warmups = warmups;
        copy.seed = seed;
        copy.chat = chat;
        copy.streaming = streaming;
        copy.reusePrompts = reusePrompts;
        copy.tokenizer = tokenizer;
        copy.tokenizerName = tokenizerName;
        copy.body = new LinkedHashMap<>(body);
        copy.headers = new LinkedHashMap<>(headers);
        return copy;
    }

    /** How many requests to measure; empty if only the duration ends the run. */
    public OptionalInt count() {
        if (duration == null) {
            return OptionalInt.of(
                    requests > 0 ? requests : dataset instanceof Finite finite ? finite.size() : DEFAULT_REQUESTS);
        }
        if (arrivals.isPaced()) {
            if (arrivals.countIn(duration) == 0) {
                throw new WorkloadException("No request is due within a duration of " + Text.time(duration.toNanos())
                        + " at the rate " + arrivals + "; raise one of the two");
            }
            return OptionalInt.of(Math.min(arrivals.countIn(duration), requests > 0 ? requests : Integer.MAX_VALUE));
        }
        if (maxConcurrency == 0) {
            throw new WorkloadException("A duration of " + Text.time(duration.toNanos())
                    + " with no rate and no concurrency cap would send without limit; set a rate or a cap");
        }
        return requests > 0 ? OptionalInt.of(requests) : OptionalInt.empty();
    }

    /** Why the longest request cannot fit a context of this length; empty if it can, or if that is not known yet. */
    public Optional<String> misfit(int contextLength) {
        if (lengths == null || body.containsKey("truncate_prompt_tokens")) {
            return Optional.empty();
        }
        long output = body.get(chat ? "max_completion_tokens" : "max_tokens") instanceof Integer given
                ? given
                : lengths.maxOutput();
        return lengths.maxInput() + output <= contextLength
                ? Optional.empty()
                : Optional.of("its longest request needs a context of " + (lengths.maxInput() + output) + " tokens ("
                        + lengths.maxInput() + " in, " + output + " out), and the server's is " + contextLength
                        + ". Use shorter lengths, or give the server a longer context");
    }

    public void requireShardable(int shards) {
        if (Math.min(count().orElse(Integer.MAX_VALUE), maxConcurrency > 0 ? maxConcurrency : Integer.MAX_VALUE)
                < shards) {
            throw new WorkloadException(
                    "There are " + shards
                            + " shards, and each needs a request and a slot under the concurrency cap; use fewer shards, or more load");
        }
    }

    /**
     * Every setting that shapes the load. Paths and secrets are left out, since they differ between machines. Seeds, resuming
     * and gates against stored runs all rest on this text, so it is never reworded, and a new key is absent at its default.
     */
    public Map<String, String> describe() {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("dataset", dataset.description());
        settings.put("route", chat ? "chat" : "completions");
        settings.put("streaming", Boolean.toString(streaming));
        if (requests > 0 || duration == null) {
            settings.put("requests", Integer.toString(duration == null ? count().orElseThrow() : requests));
        }
        if (duration != null) {
            settings.put("durationSeconds", Text.plain(duration.toNanos() / 1e9));
        }
        if (maxConcurrency > 0) {
            settings.put("maxConcurrency", Integer.toString(maxConcurrency));
        }
        settings.put("rate", arrivals.toString());
        if (arrivals.shape() == Arrivals.Shape.STEADY) {
            settings.put("requestsPerSecond", Text.plain(arrivals.start()));
        }
        settings.put("warmups", Integer.toString(warmups));
        settings.put("seed", Long.toString(seed));
        if (!body.isEmpty()) {
            settings.put("body", Json.toText(Secrets.redact(new TreeMap<>(body), secret -> {})));
        }
        return settings;
    }

    /** Tells one file or list from another of the same description. A file counts by its size and its start. */
    public Optional<String> datasetDigest() {
        if (datasetFile == null || !Files.isRegularFile(datasetFile)) {
            return dataset instanceof Finite finite ? Optional.of(finite.digest()) : Optional.empty();
        }
        try (InputStream in = new FileInputStream(datasetFile.toFile())) {
            return Optional.of(Folders.digest(
                    Files.size(datasetFile) + "/" + new String(in.readNBytes(DIGESTED_BYTES), ISO_8859_1)));
        } catch (IOException reportedWhenItIsRead) {
            return Optional.empty();
        }
    }

    /** Depends on the whole workload, so that no point of a sweep replays another's prompts into a prefix cache. */
    public long seedFor(int fork, int iteration) {
        return Seeds.derive(seed, fork + "/" + iteration + "/" + describe());
    }
}
