package dev.streamgauge.internal.control;

import static dev.streamgauge.internal.plan.WorkloadSettings.TOKENIZER;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.HuggingFaceTokenizer;
import dev.streamgauge.internal.dataset.TokenizerFiles;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.WorkloadException;
import java.io.File;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a run's tokenizer on first use. It tries the tokenizer that the user named, then the model's, and then the
 * server's, and may find none. It loads and caches tokenizers, records its choice in the result, and warns if there is
 * none.
 */
public final class TokenizerChoice {
    /** Loaded tokenizers are cached, because a sweep makes many runs and loading takes about a second. */
    private static final Map<String, SoftReference<Tokenizer>> LOADED = new ConcurrentHashMap<>();

    private final WorkloadPart workload;
    private final List<String> modelNames;

    /**
     * The model name that the user typed, which is the only name that may be looked up on the Hugging Face Hub. A name
     * that a server reported may be private.
     */
    private final @Nullable String typedName;

    private final ServerTokenizer server;
    private final RunAnnotations annotations;
    private @Nullable Tokenizer chosen;
    private boolean searched;

    public TokenizerChoice(
            WorkloadPart workload,
            EndpointSpec endpoint,
            ServerInfo info,
            ServerTokenizer server,
            RunAnnotations annotations) {
        this.workload = workload;
        // The simulator counts with its own tokenizer whatever model is named, and must need no network.
        this.modelNames = info.isSimulator()
                ? List.of()
                : Stream.of(endpoint.modelSource(), info.modelRoot(), info.model())
                        .filter(name -> name != null && !name.isEmpty())
                        .distinct()
                        .toList();
        this.typedName =
                endpoint.modelSource() != null || endpoint.isServedName() ? endpoint.modelSource() : endpoint.model();
        this.server = server;
        this.annotations = annotations;
        if (workload.settings().has(TOKENIZER)) {
            get();
        }
    }

    public synchronized Optional<Tokenizer> get() {
        if (!searched) {
            searched = true;
            chosen = search();
            annotations.put("tokenizer", chosen == null ? "none" : chosen.name());
        }
        return Optional.ofNullable(chosen);
    }

    private @Nullable Tokenizer search() {
        if (workload.tokenizer() != null) {
            return workload.hasCustomApi() ? new OneAtATime(workload.tokenizer()) : workload.tokenizer();
        }
        if (workload.settings().has(TOKENIZER)) {
            return load(workload.get(TOKENIZER), true);
        }
        List<String> problems = new ArrayList<>();
        for (String name : modelNames) {
            try {
                return load(name, name.equals(typedName));
            } catch (WorkloadException | IllegalArgumentException e) {
                problems.add(Text.reason(e.getCause() instanceof TokenizerFiles.NotFound absent ? absent : e));
            }
        }
        // A service has no tokenizer to ask, and prompts of common words suit it.
        if (workload.hasCustomApi()) {
            return null;
        }
        Optional<String> problem = server.problem();
        if (problem.isEmpty()) {
            return server;
        }
        problems.add(problem.get());
        annotations.warn(
                Finding.Kind.NO_TOKENIZER,
                "With no tokenizer, random completions go as token ids from a low range, random"
                        + " chats as common words, and a file's lengths are guessed. Name one (--tokenizer, or Workload.tokenizer). "
                        + annotations.clean(String.join("; ", problems)) + ".");
        return null;
    }

    private static Tokenizer load(String name, boolean mayAskHub) {
        // The key has the file's time and size, because a file may be rewritten between runs.
        File file = new File(name, "tokenizer.json").isFile() ? new File(name, "tokenizer.json") : new File(name);
        String key = name + "@" + file.lastModified() + "/" + file.length();
        Tokenizer tokenizer = Optional.ofNullable(LOADED.get(key))
                .map(SoftReference::get)
                .orElseGet(() -> HuggingFaceTokenizer.load(name, mayAskHub));
        LOADED.put(key, new SoftReference<>(tokenizer));
        return tokenizer;
    }

    /** Keeps a user's tokenizer to one call at a time, while one thread makes prompts with it and another counts replies. */
    private record OneAtATime(Tokenizer tokenizer) implements Tokenizer {
        @Override
        public synchronized int[] encode(String text) {
            return tokenizer.encode(text);
        }

        @Override
        public synchronized String decode(int[] tokenIds) {
            return tokenizer.decode(tokenIds);
        }

        @Override
        public int vocabularySize() {
            return tokenizer.vocabularySize();
        }

        @Override
        public int addedTokens() {
            return tokenizer.addedTokens();
        }

        @Override
        public String name() {
            return tokenizer.name();
        }
    }
}
