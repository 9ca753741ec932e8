package dev.streamgauge.toolkit.shell.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * Holds the result of interpreting a script: the servers and clients that it would start, the lines that were ignored
 * and the assumptions that were made.
 *
 * @param ignored the first word of each line that plays no part
 * @param assumptions what was taken for granted, by line
 */
public record Script(
        List<Invocation> invocations,
        Unknowns unknowns,
        SortedMap<Integer, String> ignored,
        SortedMap<Integer, String> assumptions) {
    /** Tells the interpreter which commands are servers and which are their clients. */
    public interface Recognizer {
        boolean isServer(List<String> words);

        boolean isClient(List<String> words);

        default boolean isServerOrClient(List<String> words) {
            return isClient(words) || isServer(words);
        }

        /**
         * Returns whether these words would be a server or a client if an unknown word among them had the right value.
         */
        boolean mayBeServerOrClient(List<String> words);

        /** Returns whether a line starts with a server or a client, with or without flags. */
        boolean startsWithServerOrClient(String line);

        /**
         * Returns whether this text holds a server or a client with its flags, so that ignoring the text would lose a
         * command.
         */
        boolean containsServerOrClient(String text);
    }

    /**
     * Holds what a script is started with.
     *
     * @param file its own path
     * @param given the variables that it may read, with its arguments under 1 to 9
     * @param inherited the variables of this process, which its servers inherit
     */
    public record Start(Path file, Map<String, String> given, Map<String, String> inherited) {}
}
