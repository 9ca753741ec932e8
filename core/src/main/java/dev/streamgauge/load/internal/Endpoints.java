package dev.streamgauge.load.internal;

import dev.streamgauge.internal.Friend;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.load.Endpoint;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** What a program that calls a server for us needs of its {@link Endpoint}. */
public interface Endpoints {
    Friend<Endpoints> ACCESS = new Friend<>(Endpoint.class);

    /** The entry of {@code /v1/models} for the endpoint's model, or else the first. */
    Map<?, ?> listedModel(Endpoint endpoint) throws IOException;

    /** The whole URL that takes completions or chats. */
    String urlOf(Endpoint endpoint, boolean chat);

    Optional<String> apiKeyOf(Endpoint endpoint);

    /** Keeps these out of results too. */
    Endpoint hiding(Endpoint endpoint, Secrets secrets);
}
