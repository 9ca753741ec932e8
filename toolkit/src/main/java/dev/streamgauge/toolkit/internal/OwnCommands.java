package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.engine.Arguments;
import java.util.ArrayList;
import java.util.List;

/** Redacts the secrets in Streamgauge's own command lines, so that they can be shown and stored. */
public final class OwnCommands {
    private OwnCommands() {}

    /**
     * Returns the command with each secret redacted. The values of --mix and --server-arg are command lines themselves,
     * so they are split into words first.
     */
    public static List<String> redacted(List<String> command) {
        List<String> shown = new ArrayList<>(Secrets.redacted(command));
        String flag = "";
        List<String> serverArguments = new ArrayList<>();
        for (int i = 0; i < command.size(); i++) {
            String word = command.get(i);
            boolean isFlag = word.startsWith("--")
                    && !(flag.equals("--server-arg")
                            && Arguments.flagOf(command.get(i - 1)).equals(flag)
                            && !command.get(i - 1).contains("="));
            flag = isFlag ? Arguments.flagOf(word) : flag;
            int start = 0;
            if (isFlag) {
                start = word.contains("=") ? word.indexOf('=') + 1 : word.length();
            }
            if (flag.equals("--mix") && start < word.length()) {
                start = Math.max(start, word.indexOf('=', start) + 1);
                shown.set(i, word.substring(0, start) + redactedText(word.substring(start), new ArrayList<>()));
            } else if (flag.equals("--server-arg") && start < word.length()) {
                shown.set(i, word.substring(0, start) + redactedText(word.substring(start), serverArguments));
                flag = "";
            }
        }
        return shown;
    }

    /**
     * Redacts a nested command line. {@code earlier} holds the words that precede it in the same command, and its words
     * are appended there.
     */
    private static String redactedText(String text, List<String> earlier) {
        try {
            List<String> own = ShellLine.split(text);
            earlier.addAll(own);
            List<String> all = Secrets.redacted(Copies.joined(List.of("serve"), earlier));
            List<String> shown = all.subList(all.size() - own.size(), all.size());
            return shown.equals(own) ? text : ShellWords.line(shown);
        } catch (IllegalArgumentException cannotBeSplit) {
            return Secrets.REDACTED;
        }
    }
}
