package dev.streamgauge.toolkit.vllm.internal;

import com.fasterxml.jackson.core.JsonParser;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.RequestBodies;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.internal.NotTaken;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.FileDataset;
import dev.streamgauge.workload.RandomDataset;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where prompts come from. */
final class DataFlags {
    private static final int USUAL_CUSTOM_OUTPUT = 256;
    private static final List<String> NAMES = List.of(
            "random",
            "random-mm",
            "random-rerank",
            "sharegpt",
            "custom",
            "custom_image",
            "hf",
            "prefix_repetition",
            "timed_trace");

    @Option(
            names = "--dataset-name",
            paramLabel = "NAME",
            description =
                    "random (the default), random-mm, random-rerank, sharegpt, custom, custom_image, hf, prefix_repetition or timed_trace.")
    String name = "random";

    @Option(
            names = "--dataset-path",
            paramLabel = "FILE",
            description = "The file, which may be compressed. For hf, also a folder or a name in the Hub's cache.")
    @Nullable
    Path path;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "Replay recorded traffic: Mooncake, Bailian, Azure, BurstGPT, Weka or TraceLab.")
    private @Nullable Path trace;

    @Option(names = "--self-timed", description = "Send a trace at its own times. This is the default.")
    boolean selfTimed;

    @Option(names = "--no-self-timed", description = "Send a trace at --request-rate.")
    boolean notSelfTimed;

    @Option(
            names = "--max-model-len",
            paramLabel = "N",
            description = "The context length; longer requests are left out. Default: the server's.")
    private @Nullable Integer maxModelLen;

    @Mixin
    TraceFlags reading = new TraceFlags();

    @Mixin
    TurnFlags turns = new TurnFlags();

    @Mixin
    HubFlags hub = new HubFlags();

    @Mixin
    ImageFlags images = new ImageFlags();

    @Option(
            names = "--random-batch-size",
            paramLabel = "N",
            description = "Texts in each request to embed or rerank; --num-prompts counts texts. Default 1.")
    int batchSize = 1;

    @Option(
            names = {"--prompt-token-ids", "--skip-tokenizer-init"},
            description = "Send random prompts as token ids.")
    boolean tokenIds;

    @Option(
            names = "--tokenizer-mode",
            hidden = true,
            description = "Accepted; tokenizer.json or the server's tokenizer is used.")
    @Nullable
    String tokenizerMode;

    @Option(
            names = "--no-stream",
            hidden = true,
            description = "Accepted; in vLLM it is about loading a dataset, and replies still stream.")
    boolean loadsWhole;

    @Option(names = "--input-len", paramLabel = "N", description = "Replaces --random-input-len.")
    private @Nullable Integer inputLen;

    @Option(names = "--output-len", paramLabel = "N", description = "Replaces every dataset's output length.")
    private @Nullable Integer outputLen;

    @Option(names = "--random-input-len", paramLabel = "N", description = "Default 1024.")
    int randomInputLen = 1024;

    @Option(names = "--random-output-len", paramLabel = "N", description = "Default 128.")
    int randomOutputLen = 128;

    @Option(names = "--random-range-ratio", paramLabel = "R", description = "Varies the lengths. Default: fixed.")
    private @Nullable String rangeRatio;

    @Option(
            names = "--range-ratio-style",
            paramLabel = "NAME",
            description = "vllm (the default): L(1-R) to L(1+R). trtllm: the same, rounded down. inferencex: L*R to L.")
    String rangeRatioStyle = "vllm";

    @Option(
            names = "--random-prefix-len",
            paramLabel = "N",
            description = "A shared prefix, on top of the input length. Default 0.")
    int randomPrefixLen;

    @Option(
            names = "--sharegpt-output-len",
            paramLabel = "N",
            description = "Default: the length of each record's reply.")
    private @Nullable Integer shareGptOutputLen;

    @Option(
            names = "--custom-output-len",
            paramLabel = "N",
            description = "Default 256; -1 takes each line's output_tokens.")
    private @Nullable Integer customOutputLen;

    @Option(names = "--prefix-repetition-prefix-len", paramLabel = "N", description = "Default 256.")
    int prefixLen = 256;

    @Option(names = "--prefix-repetition-suffix-len", paramLabel = "N", description = "Default 256.")
    int suffixLen = 256;

    @Option(names = "--prefix-repetition-num-prefixes", paramLabel = "N", description = "Default 10.")
    int numPrefixes = 10;

    @Option(names = "--prefix-repetition-output-len", paramLabel = "N", description = "Default 128.")
    int prefixOutputLen = 128;

    @Option(names = "--skip-chat-template", description = "Send custom prompts to the completions route as they are.")
    boolean skipChatTemplate;

    @Option(names = "--no-oversample", description = "Stop when the file runs out.")
    boolean noOversample;

    @Option(names = "--disable-shuffle", description = "Take records in file order.")
    boolean disableShuffle;

    @Option(
            names = "--tokenizer",
            paramLabel = "NAME",
            description = "A path or Hub name. Default: the model's, else the server's.")
    @Nullable
    String tokenizer;

    @Option(names = "--trust-remote-code", description = "Accepted; a model's code is never run.")
    boolean trustRemoteCode;

    /** {@code isRerank} says that the input length is that of a query and one document together. */
    Workload workload(boolean isRerank) {
        Workload workload = isTrace()
                ? replay()
                : Workload.of(turns.applyTo(
                        dataset(isRerank), maxModelLen != null, tokens -> style().around(tokens, rangeRatio, "input")));
        workload = SettingValues.set(workload, "--max-model-len", maxModelLen, Workload::maxModelLen);
        workload = SettingValues.set(workload, "--session-header", turns.sessionHeader, Workload::sessionHeader);
        workload = SettingValues.set(workload, "--random-batch-size", batchSize, Workload::batchSize);
        workload = noOversample ? workload.withoutRepeats() : workload;
        return tokenizer == null ? workload : workload.tokenizer(Checks.notBlank("--tokenizer", tokenizer));
    }

    boolean isTrace() {
        return trace != null || isTimedTrace();
    }

    boolean isTimedTrace() {
        return name.equals("timed_trace");
    }

    /** vLLM's timed_trace keeps its times even if a rate is given. */
    boolean keepsTimes(boolean hasRate) {
        return isTrace() && !notSelfTimed && (selfTimed || isTimedTrace() || !hasRate);
    }

    private Workload replay() {
        if (trace != null && (path != null || !name.equals("random"))) {
            throw SettingValues.bad(
                    "--trace", trace, "a trace is the dataset, so leave out --dataset-name and --dataset-path");
        }
        if (turns.multiTurn || outputLen != null || inputLen != null) {
            throw new IllegalArgumentException(
                    "a trace has its own turns and lengths; leave out --multi-turn, --input-len and --output-len");
        }
        turns.requireNoneWithout();
        return Workload.replay(reading.of(trace != null ? trace : file(), trace == null));
    }

    private Dataset dataset(boolean isRerank) {
        if (reading.areSet() || selfTimed || notSelfTimed) {
            throw new IllegalArgumentException(
                    "the --trace-*, --timed-trace-* and --self-timed flags are for a trace; add --trace FILE");
        }
        requireOnlyFor(hub.areSet(), "the --hf-* flags are", "hf");
        requireOnlyFor(images.areSet(), "the --random-mm-* flags are", "random-mm");
        requireOnlyFor(tokenIds, "--prompt-token-ids and --skip-tokenizer-init are", "random");
        return switch (SettingValues.oneOf("--dataset-name", NotTaken.requireTaken("--dataset-name", name), NAMES)) {
            case "sharegpt" -> shareGpt();
            case "custom", "custom_image" -> custom();
            case "hf" ->
                Fronts.around(
                        Fronts.specOf(hub.dataset(file(), outputLen)).withShuffled(!disableShuffle), FileDataset.class);
            case "prefix_repetition" -> prefixRepetition();
            case "random-mm" -> images.applyTo(random(1));
            default -> tokenIds ? random(1).asTokenIds() : random(isRerank ? 2 : 1);
        };
    }

    private void requireOnlyFor(boolean areSet, String flags, String dataset) {
        if (areSet && !name.equals(dataset)) {
            throw SettingValues.bad("--dataset-name", name, flags + " for --dataset-name " + dataset);
        }
    }

    boolean isRandom() {
        return name.startsWith("random");
    }

    boolean hasImages() {
        return name.equals("random-mm") || name.equals("custom_image");
    }

    /** The first whole request of a custom file, if it holds such. */
    Optional<Json.Fields> firstBody() {
        return name.equals("custom") && path != null ? RequestBodies.firstIn(path) : Optional.empty();
    }

    private RangeRatio style() {
        return SettingValues.constant("--range-ratio-style", rangeRatioStyle, RangeRatio.values());
    }

    private RandomDataset random(int textsInTheLength) {
        requireNoPath();
        int input = inputLen != null
                ? Checks.atLeast("--input-len", inputLen, 1)
                : Checks.atLeast("--random-input-len", randomInputLen, 1);
        return style().dataset(
                        Math.max(1, input / textsInTheLength),
                        output("--random-output-len", randomOutputLen),
                        rangeRatio)
                .sharedPrefix(Checks.atLeast("--random-prefix-len", randomPrefixLen, 0));
    }

    private Dataset prefixRepetition() {
        requireNoPath();
        return Dataset.prefixRepetition(
                Checks.atLeast("--prefix-repetition-num-prefixes", numPrefixes, 1),
                Checks.atLeast("--prefix-repetition-prefix-len", prefixLen, 0),
                Checks.atLeast("--prefix-repetition-suffix-len", suffixLen, 1),
                output("--prefix-repetition-output-len", prefixOutputLen));
    }

    private Dataset shareGpt() {
        FileDataset file = ordered(Dataset.shareGpt(file()));
        return outputLen == null && shareGptOutputLen == null
                ? file
                : file.outputTokens(output("--sharegpt-output-len", Objects.requireNonNullElse(shareGptOutputLen, 1)));
    }

    private Dataset custom() {
        FileDataset file = ordered(Dataset.jsonl(file()));
        file = skipChatTemplate ? file : file.applyChatTemplate();
        // Whole requests, recorded replies and AIPerf's rows have lengths of their own. vLLM's client overrides its own
        // output_tokens.
        boolean hasOwnLengths = turns.multiTurn || firstBody().isPresent() || RequestBodies.givesOutputLength(file());
        int length = Objects.requireNonNullElse(customOutputLen, hasOwnLengths ? -1 : USUAL_CUSTOM_OUTPUT);
        return (outputLen != null ? outputLen : length) == -1
                ? file
                : file.outputTokens(output("--custom-output-len", length));
    }

    /** For {@code --num-prompts -1}, with which vLLM sends each record of a custom file once. */
    int countRecords() {
        try (InputStream in = InputFiles.open(file());
                JsonParser parser = Json.FACTORY.createParser(in)) {
            int records = 0;
            for (; Json.nextRecord(parser); records++) {
                parser.skipChildren();
            }
            return Math.max(1, records);
        } catch (IOException e) {
            throw new WorkloadException("Cannot read the dataset " + path + ": " + Json.problem(e), e);
        }
    }

    private FileDataset ordered(FileDataset file) {
        return disableShuffle ? file.inFileOrder() : file;
    }

    private int output(String flag, int value) {
        return outputLen != null ? Checks.atLeast("--output-len", outputLen, 1) : Checks.atLeast(flag, value, 1);
    }

    private Path file() {
        if (path == null) {
            throw new IllegalArgumentException("--dataset-name " + name + " needs a file; add --dataset-path");
        }
        return path;
    }

    private void requireNoPath() {
        if (path != null) {
            String fault = "the " + name + " dataset reads no file";
            throw SettingValues.bad("--dataset-path", path, fault + ". Add --dataset-name sharegpt or custom");
        }
    }
}
