package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.protocol.Event;
import dev.streamgauge.internal.protocol.EventParser;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link EventTemplate}s of one API on one event loop, with the parser from which they are learned. All of the loop's replies
 * share them, so after its first few replies a server's events need neither parsing nor copying.
 */
final class EventTemplates {
    /** Events longer than this are neither learned nor matched. */
    static final int MAX_EVENT_BYTES = 8192;

    private static final int MAX_TEMPLATES = 32;

    /** Learning is wasted on a server whose events keep changing shape. So after the first events, only one parsed event in so many is learned. */
    private static final int PARSES_PER_LEARNED_EVENT = 16;

    private static final int MAX_CREDIT = 64 * PARSES_PER_LEARNED_EVENT;

    final EventParser parser;

    /** The template that was used last comes first. */
    private final List<EventTemplate> templates = new ArrayList<>();

    private int credit = MAX_CREDIT;
    private long copiedBytes;

    EventTemplates(EventParser parser) {
        this.parser = parser;
    }

    /**
     * Returns the template that matches the whole of this event, or null. A caller that needs the parts of tool calls gets no
     * template for those, since a match would skip them.
     */
    @Nullable
    EventTemplate find(ByteBuffer bytes, int from, int to, @Nullable KeptText kept, boolean needsToolCalls)
            throws BadReply {
        for (int i = 0; i < templates.size(); i++) {
            EventTemplate template = templates.get(i);
            if (needsToolCalls && template.event.hasToolCall) {
                continue;
            }
            int end = template.match(bytes, from, to, kept);
            if (end == to) {
                templates.add(0, templates.remove(i));
                return template;
            }
            if (end >= 0 && kept != null) {
                kept.resetToMark();
            }
        }
        return null;
    }

    /** Must be called once for each event that is about to be parsed and could be learned. */
    boolean isWorthLearning(int bytes) {
        credit = Math.min(MAX_CREDIT, credit + 1);
        return credit >= PARSES_PER_LEARNED_EVENT && bytes <= MAX_EVENT_BYTES;
    }

    /** Learns the event that the parser has just read. Its template replaces any of the same shape, whose holes it takes over. */
    EventTemplate learn(ByteBuffer bytes, int from, int to) {
        credit -= PARSES_PER_LEARNED_EVENT;
        byte[] learned = new byte[to - from];
        bytes.get(from, learned);
        copiedBytes += learned.length;
        Event event = parser.takeEvent();
        EventTemplate template = new EventTemplate(learned, from, event, templates);
        templates.removeIf(template::hasShapeOf);
        if (templates.size() == MAX_TEMPLATES) {
            templates.remove(MAX_TEMPLATES - 1);
        }
        templates.add(0, template);
        return template;
    }

    long copiedBytes() {
        return copiedBytes;
    }
}
