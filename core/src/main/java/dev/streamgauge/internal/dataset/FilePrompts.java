package dev.streamgauge.internal.dataset;

import static dev.streamgauge.internal.plan.DatasetSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Samples records from a file in a given {@link RecordFormat} and turns them into requests, with any images attached.
 * It notes the records that were skipped, and refuses a file that has no usable record. It holds the state of a public
 * {@code FileDataset}.
 */
public record FilePrompts(Settings settings, RecordFormat format) implements DatasetSpec.Requests {
    public static FilePrompts of(DatasetKind kind, Path file, RecordFormat format) {
        return new FilePrompts(Settings.of(DATASET, kind).with(DATASET_PATH, file), format);
    }

    public <T> FilePrompts with(Setting<T> setting, T value) {
        return new FilePrompts(settings.with(setting, value), format);
    }

    public FilePrompts withOutputTokens(int count) {
        return with(OUTPUT_LENGTH, DistributionSpec.constant(Checks.atLeast("outputTokens", count, 1)));
    }

    public Path path() {
        return settings.get(DATASET_PATH);
    }

    /** Returns the output length that replaces each record's own, or 0 if none is set. */
    public int outputTokens() {
        return settings.find(OUTPUT_LENGTH).map(length -> (int) length.first()).orElse(0);
    }

    @Override
    public Iterator<Request> requests(Context context) {
        Path path = path();
        RecordSampler sampler = new RecordSampler(path, format, outputTokens(), !ignoresSeed(), context);
        RecordLengths lengths = new RecordLengths(context.tokenizer().orElse(null));
        SkippedRecords unusable = new SkippedRecords();
        context.note(() -> {
            String parts = describeSkipped(sampler, unusable);
            return parts.isEmpty() ? "" : "Left out of " + path.getFileName() + ": " + parts + ".";
        });
        Iterator<Request> requests = Stream.generate(sampler::next)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .flatMap(draft ->
                        format
                                .request(draft, lengths, unusable)
                                .map(request -> withImages(request, draft.images()))
                                .stream())
                .map(request -> settings.get(CHAT_TEMPLATE) ? asMessage(request) : request)
                .iterator();
        if (!requests.hasNext()) {
            String why = describeSkipped(sampler, unusable);
            throw new WorkloadException(path + " has no usable record" + (why.isEmpty() ? "" : ". Left out: " + why)
                    + ". Expected " + format.example());
        }
        return requests;
    }

    private static String describeSkipped(RecordSampler sampler, SkippedRecords unusable) {
        return Stream.concat(sampler.skipped().parts(), unusable.parts()).collect(Collectors.joining("; "));
    }

    private Request withImages(Request request, List<String> names) {
        return names.isEmpty()
                ? request
                : Images.attach(
                        request,
                        names.stream()
                                .map(name -> Images.dataUrlOf(name, path()))
                                .toList());
    }

    private static Request asMessage(Request request) {
        if (request.text().isEmpty()) {
            return request;
        }
        Request message = Request.ofMessages(List.of(Message.user(request.text().get())), request.maxOutputTokens());
        for (Map.Entry<String, @Nullable Object> field : request.extraBody().entrySet()) {
            message = message.extraBody(field.getKey(), field.getValue());
        }
        return request.inputTokens().isPresent()
                ? message.inputTokens(request.inputTokens().getAsInt())
                : message;
    }

    @Override
    public Optional<String> digest() {
        return format.digest(path());
    }

    @Override
    public boolean ignoresSeed() {
        return settings.get(IN_FILE_ORDER);
    }
}
