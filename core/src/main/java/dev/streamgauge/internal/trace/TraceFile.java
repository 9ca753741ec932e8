package dev.streamgauge.internal.trace;

import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.dataset.FileDigest;
import dev.streamgauge.workload.WorkloadException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;

/**
 * Detects the format of a trace file, or of a folder of them, from its content, and chooses the reader for that format.
 */
public record TraceFile(Path path, JsonLayout layout) {
    private static final int START_CHARACTERS = 1 << 16;

    /** Whether the file looks like a trace rather than a dataset of prompts. */
    public boolean isTrace() throws IOException {
        if (Files.isDirectory(path) || !isJson(start())) {
            return true;
        }
        JsonFields first = firstRecord();
        return Stream.of("requests", "timing_events", layout.inputKey()).anyMatch(first::names);
    }

    TraceFormat format() throws IOException {
        if (Files.isDirectory(path)) {
            List<Path> files = filesIn(path);
            return ofAgents("Weka", () -> new WekaSessions(files, true));
        }
        String start = start();
        if (!isJson(start)) {
            CsvTrace csv = CsvTrace.find(path, start, layout).orElseThrow(TraceFile::unknownFormat);
            return new TraceFormat(csv.name(), List.of(), true, csv::open, null);
        }
        JsonFields first = firstRecord();
        if (first.names("requests")) {
            return ofAgents("Weka", () -> new WekaSessions(List.of(path), false));
        }
        if (first.names("timing_events")) {
            return ofAgents(new TraceLabSessions(path).name(), () -> new TraceLabSessions(path));
        }
        if (!layout.asVllm() && Stream.of(layout.timeKey(), layout.inputKey()).noneMatch(first::names)) {
            throw unknownFormat();
        }
        return new JsonLinesTrace(path, layout).format();
    }

    private TraceFormat ofAgents(String description, IOSupplier<AgentSession.Source> sessions) throws IOException {
        if (!layout.withAsVllm(false).equals(JsonLayout.DEFAULTS)) {
            throw new IOException(
                    "it is an agent trace, whose format fixes its keys, its unit of time and its blocks; leave out the --timed-trace-* settings");
        }
        return new TraceFormat(description, List.of(), true, null, sessions);
    }

    private String start() throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new IOException("it is a pipe, and a trace is read twice; save it to a file");
        }
        try (BufferedReader text = InputFiles.reader(path)) {
            char[] start = new char[START_CHARACTERS];
            return new String(start, 0, IOUtils.read(text, start));
        }
    }

    private static boolean isJson(String start) {
        return Pattern.compile("\\s*(\\[\\s*)?\\{").matcher(start).lookingAt();
    }

    private JsonFields firstRecord() throws IOException {
        try (JsonRecords records = new JsonRecords(path, layout.idsKey())) {
            return Optional.ofNullable(records.next()).orElseThrow(TraceFile::unknownFormat);
        }
    }

    private static IOException unknownFormat() {
        return new IOException(
                "its format is not known. Expected CSV with TIMESTAMP, ContextTokens and GeneratedTokens (Azure) or"
                        + " Timestamp, Request tokens and Response tokens (BurstGPT); or JSON with timestamp, input_length and"
                        + " output_length (Mooncake, Bailian), requests (Weka) or timing_events (TraceLab)."
                        + " Name other columns or keys with --timed-trace-label-*, or Trace.keys");
    }

    static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            List<Path> files = all.filter(
                            file -> file.getFileName().toString().matches("(?i)[^.].*\\.jsonl?(\\.\\w+)?"))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new IOException("the folder has no .json file, as one of Weka traces does");
            }
            return files;
        }
    }

    /** Returns a key that changes when the content does, under which {@link TraceIndex} caches its result. */
    Object version() throws IOException {
        List<Object> version = new ArrayList<>(List.of(this));
        for (Path file : Files.isDirectory(path) ? filesIn(path) : List.of(path)) {
            version.add(List.of(Files.size(file), Files.getLastModifiedTime(file), FileDigest.of(file)));
        }
        return version;
    }

    WorkloadException readFailure(IOException cause) {
        String problem = cause instanceof EOFException ? "the file is cut short" : Json.problem(cause);
        return new WorkloadException("Cannot read the trace " + path + ": " + problem, cause);
    }
}
