package dev.streamgauge.workload;

import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.WorkloadPart;

/** One of the APIs that servers speak. Later versions may add more, so this is not an enum. Only {@link CustomApi} extends it. */
public class Api {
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

    Api(String name) {
        this.name = name;
    }

    /**
     * Starts to describe the API of your own service. The route follows the endpoint's base URL, and may hold <code>{session}</code>.
     * Requests are POSTs, unless the API has no body and its route holds <code>{prompt}</code>, which makes them GETs.
     */
    public static CustomApi custom(String route) {
        return new CustomApi(Settings.of(CustomApiSettings.OWN_ROUTE, route), null);
    }

    /** Returns the part with this API in place of its own. */
    WorkloadPart applyTo(WorkloadPart part) {
        Settings others = part.settings().only(setting -> !setting.group().equals(CustomApiSettings.CUSTOM_API));
        return part.withSettings(others.with(WorkloadSettings.API, name))
                .withFunctions(part.functions().withBody(null));
    }

    /** Returns the name under which a result's plan records this API. */
    @Override
    public String toString() {
        return name;
    }
}
