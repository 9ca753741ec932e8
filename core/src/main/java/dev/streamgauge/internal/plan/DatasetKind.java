package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import dev.streamgauge.internal.setting.ValueTypes;
import java.util.List;
import java.util.stream.Stream;

/** Names the source of a dataset's prompts. It is the value of {@link DatasetSettings#DATASET}. */
public enum DatasetKind {
    RANDOM("random"),
    SHAREGPT("sharegpt"),
    JSON_LINES("custom"),
    HUB("hf"),
    TRACE("trace"),
    /** A trace that was named as vLLM names it, so that vLLM's defaults for reading it are checked against the file. */
    TIMED_TRACE("timed_trace"),

    // These four are vLLM's names for random prompts or JSON lines with other defaults. No plan holds them.
    RANDOM_WITH_IMAGES("random-mm"),
    RANDOM_TO_RERANK("random-rerank"),
    PREFIX_REPETITION("prefix_repetition"),
    JSON_LINES_WITH_IMAGES("custom_image"),

    /** A list of requests from Java. */
    LIST("list"),
    /** The user's own implementation of {@code Dataset}. */
    OWN("own");

    static final ValueType<DatasetKind> TYPE = ValueTypes.single("NAME", DatasetKind::parse, kind -> kind.key);

    private final String key;

    DatasetKind(String key) {
        this.key = key;
    }

    private static DatasetKind parse(String name, String text) {
        for (DatasetKind kind : values()) {
            if (kind.key.equals(text)) {
                return kind;
            }
        }
        List<String> offered = Stream.of(values())
                .filter(kind -> !kind.isFromJava())
                .map(kind -> kind.key)
                .toList();
        throw SettingValues.bad(name, text, "Streamgauge has " + String.join(", ", offered));
    }

    /** Whether only the user's program can make such a dataset, so that it cannot be rebuilt from a stored plan. */
    public boolean isFromJava() {
        return this == LIST || this == OWN;
    }

    public boolean isTrace() {
        return this == TRACE || this == TIMED_TRACE;
    }

    @Override
    public String toString() {
        return key;
    }
}
