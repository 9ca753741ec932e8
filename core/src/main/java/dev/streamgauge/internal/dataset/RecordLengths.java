package dev.streamgauge.internal.dataset;

import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Tokenizer;
import org.jspecify.annotations.Nullable;

/**
 * Counts the tokens in the texts of a dataset file. Without a tokenizer it estimates the count from the number of
 * characters.
 */
public final class RecordLengths {
    private static final int CHARACTERS_PER_TOKEN = 4;

    private final @Nullable Tokenizer tokenizer;
    private final int addedTokens;

    RecordLengths(@Nullable Tokenizer tokenizer) {
        this.tokenizer = tokenizer;
        this.addedTokens = tokenizer == null ? 0 : tokenizer.addedTokens();
    }

    /** Special tokens are included, as in vLLM. */
    public int of(String text) {
        return tokenizer == null
                ? (text.length() + CHARACTERS_PER_TOKEN - 1) / CHARACTERS_PER_TOKEN
                : tokenizer.encode(text).length + addedTokens;
    }

    int withoutSpecial(String text) {
        return of(text) - addedTokens;
    }

    /**
     * Sets the request's planned input length, but only if a tokenizer counted it. An estimate is good enough for
     * choosing records, but not for checking the server's count.
     */
    public Request plan(Request request, int inputTokens) {
        return tokenizer == null ? request : request.inputTokens(inputTokens);
    }
}
