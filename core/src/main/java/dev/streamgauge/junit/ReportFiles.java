package dev.streamgauge.junit;

import dev.streamgauge.internal.Folders;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Saves the results of tests and remembers their files, so that a failed assertion can name the file. */
final class ReportFiles {
    private static final AtomicInteger PUBLISHED = new AtomicInteger();
    private static final Map<Summary, Path> SAVED = Collections.synchronizedMap(new WeakHashMap<>());
    private static final boolean CAN_ATTACH = Stream.of(ExtensionContext.class.getMethods())
            .anyMatch(method -> method.getName().equals("publishDirectory"));

    private ReportFiles() {}

    /** From JUnit 5.12 the file is attached to the test's report. */
    static void publish(ExtensionContext context, RunResult result) {
        String name = "streamgauge-" + PUBLISHED.incrementAndGet() + ".json";
        IOConsumer<Path> save = file -> {
            result.save(file);
            SAVED.put(result, file);
        };
        if (CAN_ATTACH) {
            Attachments.add(context, name, save);
        } else {
            Uncheck.run(() -> save.accept(newFolder().resolve(name)));
        }
    }

    static Optional<Path> of(Summary result) {
        return Optional.ofNullable(result instanceof RunResult ? SAVED.get(result) : null);
    }

    /** Creates a folder within Gradle's or Maven's output folder. */
    static Path newFolder() throws IOException {
        boolean isGradle = System.getProperty("org.gradle.test.worker") != null;
        return Files.createTempDirectory(Folders.create(Path.of(isGradle ? "build" : "target", "streamgauge")), "run-");
    }

    /** This call is in a class of its own, so that the JUnit 5.12 types that it uses are never loaded on an older JUnit. */
    private static final class Attachments {
        @SuppressWarnings({"deprecation", "removal"
        }) // The media type that JUnit 5.12 has, which later versions still take.
        static void add(ExtensionContext context, String name, IOConsumer<Path> save) {
            context.publishFile(name, org.junit.jupiter.api.extension.MediaType.APPLICATION_JSON, save::accept);
        }
    }
}
