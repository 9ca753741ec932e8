package dev.streamgauge.workload;

/** One of the APIs that servers speak. Later versions may add more, so this is not an enum. */
public final class Api {
    /** OpenAI's {@code /v1/completions}. */
    public static final Api COMPLETIONS = new Api("completions");

    /** OpenAI's {@code /v1/chat/completions}. */
    public static final Api CHAT = new Api("chat");

    /** OpenAI's {@code /v1/responses}. */
    public static final Api RESPONSES = new Api("responses");

    /** Anthropic's {@code /v1/messages}. */
    public static final Api MESSAGES = new Api("messages");

    /** Ollama's {@code /api/chat}. */
    public static final Api OLLAMA = new Api("ollama");

    /** OpenAI's {@code /v1/embeddings}. Its results have no TTFT or output, and count inputs a second. */
    public static final Api EMBEDDINGS = new Api("embeddings");

    /** {@code /v1/rerank}, whose results are like those of embeddings. Each request takes one more prompt, as its query. */
    public static final Api RERANK = new Api("rerank");

    private final String name;

    private Api(String name) {
        this.name = name;
    }

    /** Returns the name under which a result's plan records this API. */
    @Override
    public String toString() {
        return name;
    }
}
