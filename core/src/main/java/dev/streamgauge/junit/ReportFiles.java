package dev.streamgauge.junit;

import dev.streamgauge.result.RunResult;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Attaches result files to a test's report. */
final class ReportFiles {
    private static final AtomicInteger PUBLISHED = new AtomicInteger();

    private ReportFiles() {}

    @SuppressWarnings({"deprecation", "removal"
    }) // The media type that JUnit 5.12 has, which later versions still take.
    static void publish(ExtensionContext context, RunResult result) {
        context.publishFile(
                "streamgauge-" + PUBLISHED.incrementAndGet() + ".json",
                org.junit.jupiter.api.extension.MediaType.APPLICATION_JSON,
                result::save);
    }
}
