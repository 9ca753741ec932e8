package dev.streamgauge.workload;

import static dev.streamgauge.internal.plan.DatasetSettings.CHAT_TEMPLATE;
import static dev.streamgauge.internal.plan.DatasetSettings.IN_FILE_ORDER;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.dataset.FilePrompts;
import java.util.Iterator;

/**
 * Requests sampled from a file, which is streamed and may be compressed with gzip or bzip2, or with xz or zstd if
 * their libraries are on the class path. Immutable.
 */
public final class FileDataset extends SpecHolder<FilePrompts> implements Dataset {
    FileDataset(FilePrompts spec) {
        super(spec);
    }

    /** Asks for this many output tokens, whatever the file says. */
    public FileDataset outputTokens(int count) {
        return new FileDataset(spec().withOutputTokens(count));
    }

    /** Takes records from the top of the file, where the default is a seeded sample of all of it. */
    public FileDataset inFileOrder() {
        return new FileDataset(spec().with(IN_FILE_ORDER, true));
    }

    /** Makes each prompt a user message, so that it gets the model's chat template on the completions route too. */
    public FileDataset applyChatTemplate() {
        return new FileDataset(spec().with(CHAT_TEMPLATE, true));
    }

    @Override
    public Iterator<Request> requests(Context context) {
        return spec().requests(context);
    }

    @Override
    public String description() {
        return spec().description();
    }

    @Override
    public String toString() {
        return description() + " from " + spec().path();
    }
}
