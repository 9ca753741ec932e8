package dev.streamgauge.internal.reading;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Defines the signs by which the client knows that a result is simulated, whoever started the simulator. They are its {@code Server}
 * header and, where a service stands between the two, its words and the requests that it gets in this JVM.
 */
public final class SimulatorMark {
    private static final String PRODUCT = "streamgauge-simulator/";

    /** The header of a simulator in this JVM, whose sockets count against the client's own open-file limit. */
    public static final String IN_THIS_PROCESS =
            PRODUCT + ProcessHandle.current().pid();

    /** The {@code owned_by} of a simulator that answers to every model name. */
    public static final String ANY_MODEL_OWNER = "streamgauge-any-model";

    /** The first two words of every reply that the simulator makes up. They show a simulated model behind a service or a gateway. */
    public static final List<String> FIRST_WORDS = List.of("bababa", "bamote");

    /** Counts the requests that simulators in this JVM got from other programs than Streamgauge's client, such as a service under test. */
    private static final AtomicLong REQUESTS_OF_OTHERS = new AtomicLong();

    private SimulatorMark() {}

    public static void countRequestOfAnotherProgram() {
        REQUESTS_OF_OTHERS.incrementAndGet();
    }

    public static long requestsOfOtherPrograms() {
        return REQUESTS_OF_OTHERS.get();
    }

    /** Whether the start of a reply's text is what the simulator makes up. */
    public static boolean isInText(byte[] text) {
        String start = new String(text, 0, Math.min(text.length, 2000), ISO_8859_1);
        return FIRST_WORDS.stream().allMatch(start::contains);
    }

    public static boolean isOn(@Nullable String serverHeader) {
        return serverHeader != null && serverHeader.startsWith(PRODUCT);
    }
}
