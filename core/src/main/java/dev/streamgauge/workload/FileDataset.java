package dev.streamgauge.workload;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Requests sampled from a file, which is streamed and may be compressed with gzip or bzip2, or with xz or zstd if
 * their libraries are on the class path. Immutable.
 */
public final class FileDataset implements Dataset {
    private final Path file;
    private final RecordFormat format;
    private final int outputTokens;
    private final boolean shuffled;
    private final boolean templated;

    FileDataset(Path file, RecordFormat format) {
        this(requireNonNull(file, "file"), format, 0, true, false);
    }

    private FileDataset(Path file, RecordFormat format, int outputTokens, boolean shuffled, boolean templated) {
        this.file = file;
        this.format = format;
        this.outputTokens = outputTokens;
        this.shuffled = shuffled;
        this.templated = templated;
    }

    /** Asks for this many output tokens, whatever the file says. */
    public FileDataset outputTokens(int count) {
        return new FileDataset(file, format, Checks.atLeast("outputTokens", count, 1), shuffled, templated);
    }

    /** Takes records from the top of the file, where the default is a seeded sample of all of it. */
    public FileDataset inFileOrder() {
        return new FileDataset(file, format, outputTokens, false, templated);
    }

    /** Makes each prompt a user message, so that it gets the model's chat template on the completions route too. */
    public FileDataset applyChatTemplate() {
        return new FileDataset(file, format, outputTokens, shuffled, true);
    }

    @Override
    public Iterator<Request> requests(Context context) {
        RecordSampler sampler = new RecordSampler(file, format, outputTokens, shuffled, context);
        RecordLengths lengths = new RecordLengths(context.tokenizer().orElse(null));
        LeftOut unfit = new LeftOut();
        context.note(() -> {
            String parts =
                    Stream.concat(sampler.leftOut().parts(), unfit.parts()).collect(Collectors.joining("; "));
            return parts.isEmpty() ? "" : "Left out of " + file.getFileName() + ": " + parts + ".";
        });
        Iterator<Request> requests = Stream.generate(sampler::next)
                .takeWhile(Optional::isPresent)
                .flatMap(record -> format.request(record.orElseThrow(), lengths, unfit).stream())
                .map(request -> templated ? asMessage(request) : request)
                .iterator();
        if (!requests.hasNext()) {
            String why = Stream.concat(sampler.leftOut().parts(), unfit.parts()).collect(Collectors.joining("; "));
            throw new WorkloadException(file + " has no usable record" + (why.isEmpty() ? "" : ". Left out: " + why)
                    + ". Expected " + format.example());
        }
        return requests;
    }

    private static Request asMessage(Request request) {
        if (request.text().isEmpty()) {
            return request;
        }
        Request message = Request.ofMessages(List.of(Message.user(request.text().get())), request.maxOutputTokens());
        return request.inputTokens().isPresent()
                ? message.inputTokens(request.inputTokens().getAsInt())
                : message;
    }

    @Override
    public String description() {
        return format.name()
                + (outputTokens > 0 ? ", " + outputTokens + " out" : "")
                + (shuffled ? "" : ", in file order")
                + (templated ? ", chat template" : "");
    }

    boolean isShuffled() {
        return shuffled;
    }

    int outputTokens() {
        return outputTokens;
    }

    Path file() {
        return file;
    }

    @Override
    public String toString() {
        return description() + " from " + file;
    }
}
