package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SessionTemplate} of a single request, which has no later turns.
 *
 * @param plannedInputTokens {@link RequestRow#ABSENT} if not known
 * @param inputs how many texts the request embeds or scores; 0 if it asks for generated text
 */
public record OneRequest(
        String route,
        List<byte[]> body,
        int plannedInputTokens,
        int maxOutputTokens,
        int choices,
        int inputs,
        @Nullable String adapter)
        implements SessionTemplate {
    @Override
    public long bytesHeld() {
        return Exchange.lengthOf(body);
    }

    @Override
    public List<Draft> drafts() {
        return List.of(new Draft(body, maxOutputTokens));
    }

    @Override
    public void plan(RequestRow first) {
        first.plannedInputTokens = plannedInputTokens;
        first.maxOutputTokens = maxOutputTokens;
        first.choices = choices;
        first.inputs = inputs;
        first.adapter = adapter;
    }

    @Override
    public ActiveSession begin(RequestRow first, long runSeed) {
        return () -> new Exchange(route, Map.of(), body, first, null);
    }
}
