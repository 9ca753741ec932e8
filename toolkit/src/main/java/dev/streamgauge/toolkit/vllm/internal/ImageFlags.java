package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.workload.RandomDataset;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The images of the random-mm dataset. */
final class ImageFlags {
    private static final String BUCKETS = "--random-mm-bucket-config";
    private static final String LIMITS = "--random-mm-limit-mm-per-prompt";
    private static final Pattern BUCKET =
            Pattern.compile("[\"']?\\((\\d{1,9}),(\\d{1,9}),(\\d{1,9})\\)[\"']?:([^,}]+),?");

    @Option(
            names = "--random-mm-base-items-per-request",
            paramLabel = "N",
            description = "Images in each request. Default 1.")
    private @Nullable Integer count;

    @Option(
            names = "--random-mm-num-mm-items-range-ratio",
            paramLabel = "R",
            description = "Varies that from N(1-R) to N(1+R). Default 0.")
    private @Nullable String rangeRatio;

    @Option(names = LIMITS, paramLabel = "JSON", description = "A cap, as in '{\"image\": 3}'. Default 255.")
    private @Nullable String limits;

    @Option(
            names = BUCKETS,
            paramLabel = "SIZES",
            description = "By height, width and 1 frame. Default '{(256,256,1): 0.5, (720,1280,1): 0.5}'.")
    private @Nullable String buckets;

    @Option(names = "--random-mm-video-encode-fps", hidden = true, description = "Accepted; no video is made.")
    @Nullable
    String framesPerSecond;

    @Option(
            names = "--enable-multimodal-chat",
            hidden = true,
            description = "Accepted; images always go in a chat message.")
    boolean inChat;

    @Option(
            names = "--custom-ensure-client-side-data",
            hidden = true,
            description = "Accepted; images always go in the request.")
    boolean inRequest;

    boolean areSet() {
        return count != null || rangeRatio != null || limits != null || buckets != null;
    }

    RandomDataset applyTo(RandomDataset text) {
        int base = Checks.atLeast("--random-mm-base-items-per-request", Objects.requireNonNullElse(count, 1), 0);
        double ratio = SettingValues.share(
                "--random-mm-num-mm-items-range-ratio", Objects.requireNonNullElse(rangeRatio, "0"));
        Object cap =
                limits == null ? null : SettingValues.jsonObject(LIMITS, limits).get("image");
        if (cap != null && !(cap instanceof Integer)) {
            throw SettingValues.bad(LIMITS, cap, "use a whole number of images");
        }
        int most = (int) Math.min(cap == null ? 255 : (Integer) cap, Math.ceil(base * (1 + ratio)));
        RandomDataset dataset = SettingValues.named(
                LIMITS, () -> text.images((int) Math.min(most, Math.floor(base * (1 - ratio))), most));
        return buckets == null ? dataset : sized(dataset, buckets);
    }

    /** Python writes these keys as tuples, which is not JSON. */
    private static RandomDataset sized(RandomDataset base, String typed) {
        Matcher bucket = BUCKET.matcher(typed.replaceAll("\\s", ""));
        if (!bucket.replaceAll("").equals("{}")) {
            throw SettingValues.bad(BUCKETS, typed, "write it like '{(256, 256, 1): 0.5, (720, 1280, 1): 0.5}'");
        }
        List<MatchResult> used = bucket.reset()
                .results()
                .filter(each -> SettingValues.number(BUCKETS, each.group(4)) != 0)
                .toList();
        if (used.isEmpty()) {
            throw SettingValues.bad(BUCKETS, typed, "give at least one size a weight above 0");
        }
        RandomDataset dataset = base;
        for (MatchResult size : used) {
            if (!size.group(3).equals("1")) {
                throw SettingValues.bad(
                        BUCKETS,
                        typed,
                        "more than 1 frame is a video, and only images are made; give that size a weight of 0");
            }
            dataset = SettingValues.set(
                    dataset,
                    BUCKETS,
                    size,
                    (before, it) -> before.imageSize(
                            Integer.parseInt(it.group(2)),
                            Integer.parseInt(it.group(1)),
                            SettingValues.number(BUCKETS, it.group(4))));
        }
        return dataset;
    }
}
