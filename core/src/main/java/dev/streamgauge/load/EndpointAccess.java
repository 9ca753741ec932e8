package dev.streamgauge.load;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.load.internal.Endpoints;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The one implementation of {@link Endpoints}. */
final class EndpointAccess implements Endpoints {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @Override
    public Map<?, ?> listedModel(Endpoint endpoint) throws IOException {
        try (ControlClient control = new ControlClient(endpoint.settings(), new StopSignal())) {
            List<?> models = Json.at(
                                    control.get(endpoint.settings().modelsPath(), TIMEOUT)
                                            .json(),
                                    "data")
                            instanceof List<?> listed
                    ? listed
                    : List.of();
            Optional<?> model = models.stream()
                    .min(Comparator.comparing(
                            each -> !endpoint.model().equals(Optional.ofNullable(Json.at(each, "id")))));
            return model.orElse(null) instanceof Map<?, ?> fields ? fields : Map.of();
        }
    }

    @Override
    public String urlOf(Endpoint endpoint, boolean chat) {
        return endpoint.settings().address.origin() + endpoint.settings().loadPath(chat);
    }

    @Override
    public Optional<String> apiKeyOf(Endpoint endpoint) {
        return Optional.ofNullable(endpoint.settings().headers.get("authorization"))
                .filter(value -> value.startsWith("Bearer "))
                .map(value -> value.substring("Bearer ".length()));
    }

    @Override
    public Endpoint hiding(Endpoint endpoint, Secrets secrets) {
        return endpoint.hiding(secrets.values());
    }
}
