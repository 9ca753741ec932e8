package dev.streamgauge.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.protocol.EventParser;
import java.util.HashMap;
import java.util.Map;

/** Holds the parsers and templates that all of one event loop's {@link ReplyReader}s share. They can be shared because only one reader
 * works at a time.
 */
public final class ReaderResources {
    final HeadDecoder headDecoder = new HeadDecoder();
    private final Map<String, EventTemplates> byPart = new HashMap<>();

    /** If false, Jackson parses every event. The fast path is tested and measured against that mode. */
    final boolean usesFastPath;

    /** The dialects are keyed by the name of the part of a mix. The name is empty in a run that is not a mix. */
    public ReaderResources(Map<String, EventParser.Dialect> dialects) {
        this(dialects, true);
    }

    ReaderResources(Map<String, EventParser.Dialect> dialects, boolean usesFastPath) {
        dialects.forEach((part, dialect) -> byPart.put(part, new EventTemplates(new EventParser(dialect))));
        this.usesFastPath = usesFastPath;
    }

    EventTemplates templatesFor(String part) {
        return requireNonNull(byPart.get(part));
    }

    EventTemplates anyTemplates() {
        return byPart.values().iterator().next();
    }
}
