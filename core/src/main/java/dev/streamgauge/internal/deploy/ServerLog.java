package dev.streamgauge.internal.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.EngineDriver;
import dev.streamgauge.internal.engine.Engines;
import dev.streamgauge.internal.engine.FailureCause;
import dev.streamgauge.internal.process.LogMask;
import dev.streamgauge.result.Finding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Follows a server's log file as it grows. It keeps the last lines and the likely causes of failure for error messages,
 * and the metadata and findings for results. It also notices when the engine logs its own death, and masks the file's
 * secrets once the server has stopped. This class is thread-safe.
 */
final class ServerLog {
    private static final int TAIL_LINES = 20;
    private static final int MAX_LINE_LENGTH = 2_000;
    private static final Pattern COLOUR = Pattern.compile("\u001b\\[[0-9;]*[A-Za-z]");

    private static final Map<FailureCause, Pattern> FAILURE_PATTERNS =
            Arrays.stream(FailureCause.values()).collect(Collectors.toMap(cause -> cause, Engines::patternOf));

    private final Path file;
    private final Secrets secrets;
    private final Deque<String> tail = new ArrayDeque<>();
    private final ByteArrayOutputStream partialLine = new ByteArrayOutputStream();
    private final SortedMap<FailureCause, String> causes = new TreeMap<>();

    private long position;

    private final EngineDriver.LogFacts facts = new EngineDriver.LogFacts();

    /** Starts at the current end of the file, so that only later output is read. */
    ServerLog(Path file, Secrets secrets) {
        this.file = file;
        this.secrets = secrets;
        this.position = file.toFile().length();
    }

    synchronized void follow() {
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            in.seek(position);
            byte[] block = new byte[16_384];
            for (long end = in.length(); position < end; ) {
                int read = in.read(block);
                position = read < 0 ? end : position + read;
                for (int i = 0; i < read; i++) {
                    // Progress bars redraw themselves with a carriage return.
                    if (block[i] == '\n' || block[i] == '\r') {
                        endLine();
                    } else if (partialLine.size() < MAX_LINE_LENGTH) {
                        partialLine.write(block[i]);
                    }
                }
            }
        } catch (IOException e) {
            System.getLogger(ServerLog.class.getName()).log(System.Logger.Level.DEBUG, "Cannot read " + file, e);
        }
    }

    private void endLine() {
        String line = Text.oneLine(
                secrets.scrub(COLOUR.matcher(partialLine.toString(UTF_8)).replaceAll("")), MAX_LINE_LENGTH);
        partialLine.reset();
        if (line.isEmpty()) {
            return;
        }
        tail.add(Text.oneLine(line, 300));
        if (tail.size() > TAIL_LINES) {
            tail.remove();
        }
        // Skip access logs. They are most of the lines, and matching them would take CPU from the measuring client.
        if (line.endsWith("200 OK")) {
            return;
        }
        FAILURE_PATTERNS.forEach((cause, pattern) -> {
            if (pattern.matcher(line).find()) {
                causes.putIfAbsent(cause, Text.oneLine(line, 400));
            }
        });
        Engines.ALL.forEach(engine -> engine.readLog(line, facts));
    }

    /** Masks the secrets in the file. Call this method only after every process has stopped writing to the log. */
    synchronized void maskSecrets() {
        follow();
        try {
            LogMask.apply(file, secrets);
        } catch (IOException e) {
            System.getLogger(ServerLog.class.getName())
                    .log(System.Logger.Level.WARNING, "Cannot remove secrets from " + file + ": " + Text.reason(e));
        }
    }

    /** Warnings from a start that succeeded must not be blamed for a later crash. */
    synchronized void forgetCauses() {
        follow();
        causes.clear();
    }

    /**
     * Returns a sentence about the likely cause of failure, or an empty string if the log shows none. Call this method
     * after the server has stopped writing.
     */
    synchronized String describeCause() {
        follow();
        endLine();
        return causes.isEmpty()
                ? ""
                : FailureCause.INTRODUCTION + causes.firstKey().advice + ". It logged: "
                        + causes.get(causes.firstKey());
    }

    /** Whether the engine or the GPU is absent, which is a reason to skip a test. */
    synchronized boolean showsMissingRequirement() {
        return !causes.isEmpty()
                && List.of(FailureCause.NO_GPU, FailureCause.NOT_INSTALLED).contains(causes.firstKey());
    }

    synchronized String describeTail() {
        return "The log is " + file
                + (tail.isEmpty() ? ", and is empty." : ", and ends:\n  " + String.join("\n  ", tail));
    }

    synchronized String lastLine() {
        return tail.isEmpty() ? "no output yet" : Text.oneLine(tail.getLast(), 160);
    }

    synchronized boolean isFatal() {
        return facts.fatal;
    }

    synchronized Map<String, String> metadata() {
        return new LinkedHashMap<>(facts.metadata);
    }

    synchronized List<Finding> findings() {
        return List.copyOf(facts.findings);
    }

    synchronized List<String> ignoredVariables() {
        return List.copyOf(facts.ignored);
    }
}
