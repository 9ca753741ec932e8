package dev.streamgauge.workload;

import static dev.streamgauge.internal.plan.CustomApiSettings.BODY_TEMPLATE;
import static dev.streamgauge.internal.plan.CustomApiSettings.OWN_ROUTE;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.WorkloadPart;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The API of your own service. Immutable. Start with {@link Api#custom}, and give it a body and a reply.
 *
 * <pre>{@code
 * Api.custom("/api/chat").body(turn -> Map.of("question", turn.text(), "thread", turn.sessionId())).reply(Reply.sseText())
 * }</pre>
 */
public final class CustomApi extends Api {
    private final Settings settings;
    private final @Nullable Function<Turn, ? extends Map<String, ?>> body;

    CustomApi(Settings settings, @Nullable Function<Turn, ? extends Map<String, ?>> body) {
        super(CustomApiSettings.API_NAME);
        this.settings = settings;
        this.body = body;
    }

    /**
     * Makes each request's JSON body, whose values may be strings, numbers, booleans, lists and maps. The function is called
     * before the request's clock starts, and never by an event loop. The parts of a mix may call it at the same time.
     */
    public CustomApi body(Function<Turn, ? extends Map<String, ?>> body) {
        return new CustomApi(settings.without(BODY_TEMPLATE), Checks.notNull("body", body));
    }

    /**
     * Makes each request's body from this JSON object. Its strings may hold <code>{prompt}</code> and <code>{session}</code>, and
     * <code>"{maxTokens}"</code> becomes a number. Unlike a function, a template can be run again from a stored result.
     */
    public CustomApi bodyTemplate(String json) {
        return new CustomApi(
                settings.withWritten(BODY_TEMPLATE, "bodyTemplate", Checks.notNull("bodyTemplate", json)), null);
    }

    /** Says how the service's reply is read. */
    public CustomApi reply(Reply reply) {
        Settings ofRequest = settings.only(List.of(OWN_ROUTE, BODY_TEMPLATE)::contains);
        return new CustomApi(
                ofRequest.plus(Specs.of(Checks.notNull("reply", reply)).settings()), body);
    }

    @Override
    WorkloadPart applyTo(WorkloadPart part) {
        WorkloadPart named = super.applyTo(part);
        return named.withSettings(named.settings().plus(settings))
                .withFunctions(named.functions().withBody(body));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CustomApi that && settings.equals(that.settings) && Objects.equals(body, that.body);
    }

    @Override
    public int hashCode() {
        return Objects.hash(settings, body);
    }
}
