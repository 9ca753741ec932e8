package dev.streamgauge.toolkit.describe.internal;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.dataset.ConversationFactory;
import dev.streamgauge.internal.dataset.ConversationSpec;
import dev.streamgauge.internal.trace.TraceFile;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.internal.trace.TrafficShape;
import dev.streamgauge.toolkit.document.internal.Document;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.FileDataset;
import dev.streamgauge.workload.Tokenizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Serves the {@code describe} command. It detects whether a file is a trace or a dataset, measures the traffic that the
 * file would send, and passes that to {@link TrafficReport}.
 */
public final class TrafficDescriber {
    private TrafficDescriber() {}

    /** Describes a file. {@code tokenizer} measures a dataset's texts, whose lengths are estimated if it is null. */
    public static Document describe(TraceSpec trace, @Nullable Tokenizer tokenizer) throws IOException {
        Path file = trace.path();
        try {
            boolean isTrace = !trace.equals(TraceSpec.of(file)) || new TraceFile(file, trace.layout()).isTrace();
            return TrafficReport.of(isTrace ? TrafficShape.of(trace) : ofDataset(file, tokenizer), file);
        } catch (IOException e) {
            throw new IOException("Cannot read " + file + ": " + Json.problem(e), e);
        }
    }

    private static TrafficShape ofDataset(Path file, @Nullable Tokenizer tokenizer) throws IOException {
        JsonFields first;
        try (InputStream in = InputFiles.open(file);
                JsonParser parser = Json.FACTORY.createParser(in)) {
            Json.nextRecord(parser);
            first = new JsonFields("the first record", Json.read(parser));
        }
        boolean isShareGpt = first.names("conversations") || first.names("conversation");
        FileDataset records = (isShareGpt ? Dataset.shareGpt(file) : Dataset.jsonl(file)).inFileOrder();
        ConversationSpec whole = Specs.of(Dataset.conversations(records));
        OfflineContext context = new OfflineContext(Optional.ofNullable(tokenizer), new ArrayList<>());
        TrafficShape shape = TrafficShape.of(
                isShareGpt ? "ShareGPT, with every turn" : "JSON lines, with every turn",
                ConversationFactory.of(whole, context));
        context.notes().stream()
                .map(Supplier::get)
                .filter(note -> !note.isEmpty())
                .forEach(shape.notes::add);
        shape.notes.add("A turn with no reply and no limit counts as " + ConversationFactory.DEFAULT_OUTPUT_TOKENS
                + " output tokens.");
        if (tokenizer == null) {
            shape.warnings.add("Lengths are guessed at four characters a token; name a --tokenizer to measure them.");
        }
        return shape;
    }

    private record OfflineContext(Optional<Tokenizer> tokenizer, List<Supplier<String>> notes)
            implements Dataset.Context {
        @Override
        public long seed() {
            return 0;
        }

        @Override
        public OptionalInt count() {
            return OptionalInt.empty();
        }

        @Override
        public boolean isChat() {
            return true;
        }

        @Override
        public void note(Supplier<String> message) {
            notes.add(message);
        }
    }
}
