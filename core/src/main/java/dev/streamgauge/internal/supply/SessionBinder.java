package dev.streamgauge.internal.supply;

import static dev.streamgauge.internal.plan.CustomApiSettings.BODY_TEMPLATE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.ConversationFactory;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.Placeholders;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.workload.Session;
import dev.streamgauge.workload.Turn;
import dev.streamgauge.workload.WorkloadException;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link BoundSession}s of one part of a workload. It gives each session an id, calls the user's functions for headers and
 * bodies, and fills in a custom API's templates. It runs where requests are made, ahead of their clocks.
 */
public final class SessionBinder {
    private final WorkloadPart part;
    private final long runSalt;
    private final RunAnnotations annotations;
    private final Map<String, List<String>> valuesByHeader = new LinkedHashMap<>();

    /** Null unless the API is custom. */
    private final @Nullable String route;

    private record Identity(int index, String sessionId, boolean isWarmup) implements Session {}

    /** {@code runSalt} differs for each run, so that a service which keeps histories never meets a session's id again. */
    public SessionBinder(WorkloadPart part, @Nullable String endpointRoute, long runSalt, RunAnnotations annotations) {
        this.part = part;
        this.runSalt = runSalt;
        this.annotations = annotations;
        this.route = part.hasCustomApi() ? checkedRoute(part, endpointRoute) : null;
        part.get(WorkloadSettings.HEADER_FILES)
                .forEach((name, file) -> valuesByHeader.put(name, headerValuesIn(Path.of(file), name)));
        part.find(BODY_TEMPLATE).ifPresent(annotations::hideSecretsIn);
    }

    /** Returns the route of a custom API, and refuses an API whose requests would not carry their prompts. */
    public static String checkedRoute(WorkloadPart part, @Nullable String endpointRoute) {
        String route = part.find(CustomApiSettings.OWN_ROUTE).orElse(endpointRoute);
        if (route == null) {
            throw new WorkloadException("A custom API needs its route; add it (--endpoint /api/chat, or Api.custom)");
        }
        if (part.functions().body() == null
                && !Placeholders.isIn(List.of(route, part.find(BODY_TEMPLATE).orElse(Map.of())), Placeholders.PROMPT)) {
            throw new WorkloadException(
                    "A request to the custom API would not hold its prompt; put " + Placeholders.PROMPT
                            + " in a string of its body (--body-template, or CustomApi.bodyTemplate) or in its route");
        }
        return route;
    }

    /** Whether the workload has conversations, and nothing in their requests could tell one from another. */
    public static boolean leavesConversationsUnnamed(WorkloadPart part, @Nullable String endpointRoute) {
        List<?> templates = List.of(
                checkedRoute(part, endpointRoute), part.find(BODY_TEMPLATE).orElse(Map.of()));
        return part.dataset().session() == DatasetSpec.Session.CONVERSATION
                && part.functions().body() == null
                && !Placeholders.isIn(templates, Placeholders.SESSION)
                && !part.settings().has(WorkloadSettings.SESSION_HEADER)
                && part.get(WorkloadSettings.HEADER_FILES).isEmpty()
                && part.functions().sessionHeaders().isEmpty()
                && part.functions().requestHeaders().isEmpty();
    }

    public static List<String> headerValuesIn(Path file, String header) {
        List<String> lines;
        try (BufferedReader reader = InputFiles.reader(file)) {
            lines = reader.lines().map(String::strip).toList();
        } catch (IOException | UncheckedIOException e) {
            // What was given as a file's name may be the header's secret value.
            if (!Files.exists(file) && !file.toString().matches(".*\\.[a-zA-Z]{2,4}")) {
                throw new WorkloadException("There is no file of values for the header " + header
                        + " under the name that was given. For one value, use --header or Workload.header");
            }
            throw new WorkloadException(
                    "Cannot read the values of the header " + header + " from " + file + ": " + Text.reason(e), e);
        }
        for (int line = 0; line < lines.size(); line++) {
            Checks.headerValue(file + ", line " + (line + 1) + ",", lines.get(line));
        }
        List<String> values = lines.stream().filter(line -> !line.isEmpty()).toList();
        if (values.isEmpty()) {
            throw new WorkloadException(file + " has no values for the header " + header + "; put one on each line");
        }
        return values;
    }

    /** Returns the sessions of one phase, each bound to its place in the load. It returns the source itself if no session has anything of its own. */
    public Supplier<Optional<SessionTemplate>> bind(
            Supplier<Optional<SessionTemplate>> source, Shard shard, boolean isWarmup) {
        if (route == null && valuesByHeader.isEmpty() && !part.functions().makeHeaders()) {
            return source;
        }
        AtomicLong made = new AtomicLong();
        return () -> source.get().map(template -> {
            int index = (int) shard.positionOf(made.getAndIncrement());
            return bind(template, new Identity(index, idOf(part.name() + "/" + isWarmup + "/" + index), isWarmup));
        });
    }

    private String idOf(String place) {
        return UUID.nameUUIDFromBytes((runSalt + "/" + place).getBytes(UTF_8)).toString();
    }

    private BoundSession bind(SessionTemplate template, Identity session) {
        Map<String, String> ofSession = new LinkedHashMap<>();
        valuesByHeader.forEach((name, values) -> ofSession.put(name, values.get(session.index() % values.size())));
        part.functions()
                .sessionHeaders()
                .forEach(function ->
                        ofSession.putAll(checkedHeaders("headersPerSession", () -> function.apply(session))));
        // A trace's prompt already holds its history, so a service must not add the earlier turns to it.
        boolean isStateless = route != null && part.dataset().session() == DatasetSpec.Session.TRACE_RECORD;
        List<BoundSession.OwnParts> requests = new ArrayList<>();
        for (SessionTemplate.Draft draft : template.drafts()) {
            int number = requests.size() + 1;
            Map<String, String> headers = new LinkedHashMap<>(ofSession);
            part.functions()
                    .requestHeaders()
                    .forEach(function ->
                            headers.putAll(checkedHeaders("headersPerRequest", () -> function.apply(session, number))));
            String id = isStateless ? idOf(session.sessionId() + "/" + number) : session.sessionId();
            requests.add(
                    route == null
                            ? new BoundSession.OwnParts(headers, null, List.of(), true)
                            : toCustomApi(route, new DraftedTurn(session, id, number, draft), headers));
        }
        return new BoundSession(
                template,
                isStateless ? Map.of() : Map.of(part.get(WorkloadSettings.SESSION_HEADER), session.sessionId()),
                requests);
    }

    private BoundSession.OwnParts toCustomApi(String routeTemplate, DraftedTurn turn, Map<String, String> headers) {
        Function<Turn, ? extends Map<String, ?>> function = part.functions().body();
        Object body;
        if (function == null) {
            body = Placeholders.filledJson(part.find(BODY_TEMPLATE).orElse(null), turn);
        } else {
            body = call(
                    "the custom API's body",
                    () -> Json.frozen("the body", Checks.notNull("the body", function.apply(turn))));
            annotations.hideSecretsIn(Json.copyOf(body));
        }
        String filledRoute = Placeholders.filledRoute(routeTemplate, turn);
        return new BoundSession.OwnParts(
                headers,
                filledRoute,
                body == null ? List.of() : List.of(ChatMessage.json(body)),
                turn.wasAskedForLimit);
    }

    private static Map<String, String> checkedHeaders(String function, Supplier<Map<String, String>> call) {
        return call(function, () -> {
            Map<String, String> headers = new LinkedHashMap<>();
            Checks.notNull("the map of headers", call.get())
                    .forEach((name, value) ->
                            headers.put(Checks.headerName(name), Checks.headerValue("the header " + name, value)));
            return headers;
        });
    }

    private static <T extends @Nullable Object> T call(String function, Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw new WorkloadException(
                    "The function for " + function + " failed: " + Secrets.redactText(e.toString()), e);
        }
    }

    /** Remembers whether its token limit was asked for, since a reply cannot be held to a limit that its request did not carry. */
    private static final class DraftedTurn implements Turn {
        private final Session session;
        private final String sessionId;
        private final int number;
        private final SessionTemplate.Draft draft;
        private boolean wasAskedForLimit;

        DraftedTurn(Session session, String sessionId, int number, SessionTemplate.Draft draft) {
            this.session = session;
            this.sessionId = sessionId;
            this.number = number;
            this.draft = draft;
        }

        @Override
        public int index() {
            return session.index();
        }

        @Override
        public String sessionId() {
            return sessionId;
        }

        @Override
        public boolean isWarmup() {
            return session.isWarmup();
        }

        @Override
        public int number() {
            return number;
        }

        @Override
        public String text() {
            ByteArrayOutputStream quoted = new ByteArrayOutputStream();
            draft.body().forEach(quoted::writeBytes);
            return Json.unescaped(Arrays.copyOfRange(quoted.toByteArray(), 1, quoted.size() - 1));
        }

        @Override
        public int maxOutputTokens() {
            wasAskedForLimit = true;
            return draft.maxOutputTokens() > 0 ? draft.maxOutputTokens() : ConversationFactory.DEFAULT_OUTPUT_TOKENS;
        }
    }
}
