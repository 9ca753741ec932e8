package dev.streamgauge.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.protocol.EventParser;
import java.util.HashMap;
import java.util.Map;

/** What all of one loop's readers share, since only one of them works at a time. */
public final class ReaderResources {
    final HeadDecoder heads = new HeadDecoder();
    private final Map<String, EventParser> parsers = new HashMap<>();

    /** Without it Jackson reads every event, which is what the fast path is tested and measured against. */
    final boolean learns;

    /** The dialects are by the part of a mix, which is empty in any other run. */
    public ReaderResources(Map<String, EventParser.Dialect> dialects) {
        this(dialects, true);
    }

    ReaderResources(Map<String, EventParser.Dialect> dialects, boolean learns) {
        dialects.forEach((part, dialect) -> parsers.put(part, new EventParser(dialect)));
        this.learns = learns;
    }

    EventParser parserFor(String part) {
        return requireNonNull(parsers.get(part));
    }

    EventParser anyParser() {
        return parsers.values().iterator().next();
    }
}
