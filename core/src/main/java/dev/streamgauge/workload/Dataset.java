package dev.streamgauge.workload;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.dataset.ConversationSpec;
import dev.streamgauge.internal.dataset.FilePrompts;
import dev.streamgauge.internal.dataset.JsonlFormat;
import dev.streamgauge.internal.dataset.ListDataset;
import dev.streamgauge.internal.dataset.ShareGptFormat;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;

/**
 * Where requests come from. Use a factory method here, or implement {@link #requests}.
 *
 * <p>A run that needs more requests than the dataset gives starts over, and its result says so.
 */
@FunctionalInterface
public interface Dataset {
    /** Random prompts of an exact length, as the server counts it. */
    static RandomDataset random(int inputTokens, int outputTokens) {
        return RandomDataset.DEFAULT.inputTokens(inputTokens, inputTokens).outputTokens(outputTokens, outputTokens);
    }

    /** Random prompts that each start with one of a few prefixes, to exercise a prefix cache. */
    static RandomDataset prefixRepetition(int prefixes, int prefixTokens, int suffixTokens, int outputTokens) {
        return random(suffixTokens, outputTokens).sharedPrefixes(prefixes, prefixTokens);
    }

    /**
     * ShareGPT conversations: the first user turn is the prompt, and the length of the reply to it is the output
     * length. As in vLLM, prompts have 4 to 1,024 tokens, replies at least 4, and both together at most 2,048.
     */
    static FileDataset shareGpt(Path file) {
        return new FileDataset(FilePrompts.of(DatasetKind.SHAREGPT, file, new ShareGptFormat(false)));
    }

    /**
     * One JSON object a line, with {@code prompt} or {@code messages}, {@code output_tokens}, and any {@code image_files}. A line of an OpenAI batch,
     * or a bare request body, is sent as {@link Request#ofBody} says.
     */
    static FileDataset jsonl(Path file) {
        return new FileDataset(FilePrompts.of(DatasetKind.JSON_LINES, file, new JsonlFormat(false)));
    }

    /**
     * Each record of a file is a conversation, with all of its turns and its system message; so is a request of several
     * messages. Any other requests, such as random ones, are joined into conversations of three turns.
     */
    static Conversations conversations(Dataset source) {
        return new Conversations(ConversationSpec.of(DatasetSpec.of(Checks.notNull("source", source)), Settings.NONE));
    }

    /** Like {@link #conversations(Dataset)}, with this many turns in each conversation. */
    static Conversations conversations(Dataset source, int turns) {
        return conversations(source).turns(Distribution.constant(Checks.atLeast("turns", turns, 1)));
    }

    /** These requests, in this order. Unless the workload gives a count, each is sent once. */
    static Dataset of(List<Request> requests) {
        return new ListDataset(requests);
    }

    /**
     * The requests of one run, warm-ups first. The iterator may be endless. It is read ahead of need, by one thread at
     * a time and never by an event loop. The same seed should give the same requests.
     *
     * @throws WorkloadException if the source is missing or malformed
     */
    Iterator<Request> requests(Context context);

    /** What results call this dataset. It also feeds the seed, so it should hold every setting and no path. */
    default String description() {
        return "custom";
    }

    /** What a run tells its dataset. Streamgauge implements this, and may add methods. */
    interface Context {
        /** Differs from one iteration or workload to the next, and never depends on the server. */
        long seed();

        /** The seed for made-up text. It is new in each run unless the workload states a seed, so that no prefix cache has seen the text. */
        default long textSeed() {
            return seed();
        }

        /** How many requests the run will take, warm-ups included; empty if it takes as many as it can. */
        OptionalInt count();

        /** The model's tokenizer, looked up on first use; empty if none can be found. */
        Optional<Tokenizer> tokenizer();

        /** Whether requests go to the chat route, or to another route or a server that is not to be sent token ids. */
        boolean isChat();

        /** Adds a note to the result's findings. It is asked for after the run, and left out if empty. */
        void note(Supplier<String> message);
    }
}
