package dev.streamgauge.internal.spec;

import dev.streamgauge.workload.CheckedReply;
import dev.streamgauge.workload.Session;
import dev.streamgauge.workload.Turn;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the functions that the user wrote for one part of a workload. A plan cannot store them, so it lists their descriptions.
 *
 * @param body makes the body of a request to a custom API; null if there is no such function
 * @param checks the checks on a reply, by name
 */
@RecordBuilder
public record UserFunctions(
        @Nullable Function<Turn, ? extends Map<String, ?>> body,
        List<Function<Session, Map<String, String>>> sessionHeaders,
        List<BiFunction<Session, Integer, Map<String, String>>> requestHeaders,
        Map<String, Predicate<CheckedReply>> checks)
        implements UserFunctionsBuilder.With {
    public static final UserFunctions NONE = new UserFunctions(null, List.of(), List.of(), Map.of());

    public boolean makeHeaders() {
        return !sessionHeaders.isEmpty() || !requestHeaders.isEmpty();
    }

    List<String> descriptions() {
        List<String> descriptions = new ArrayList<>();
        if (body != null) {
            descriptions.add("a function for the request body");
        }
        if (makeHeaders()) {
            descriptions.add("a function for headers");
        }
        checks.keySet().forEach(name -> descriptions.add("the check \"" + name + "\""));
        return descriptions;
    }
}
