package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.DatasetSettings.IMAGES;
import static dev.streamgauge.internal.plan.DatasetSettings.IMAGE_SIZES;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.*;

import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.DistributionSpec;
import dev.streamgauge.internal.plan.ImageSize;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the flags of vLLM's random-mm dataset into a count and sizes of images. */
final class ImageTranslation {
    /** Matches one entry of the bucket config. Its keys are Python tuples, so it cannot be parsed as JSON. */
    private static final Pattern BUCKET =
            Pattern.compile("[\"']?\\((\\d{1,9}),(\\d{1,9}),(\\d{1,9})\\)[\"']?:([^,}]+),?");

    private ImageTranslation() {}

    static Settings of(SettingReader given) {
        int base = given.get(IMAGES_PER_REQUEST);
        double ratio = given.get(IMAGES_RANGE_RATIO);
        Object limit = given.find(IMAGE_LIMIT).orElse(Map.of()).getOrDefault("image", DatasetSettings.MAX_IMAGES);
        if (!(limit instanceof Integer cap)) {
            throw SettingValues.bad(IMAGE_LIMIT.flag(), String.valueOf(limit), "use a whole number of images");
        }
        double maxImages = Math.min(cap, Math.ceil(base * (1 + ratio)));
        Settings images = SettingValues.named(
                IMAGE_LIMIT.flag(),
                () -> Settings.of(
                        IMAGES,
                        DistributionSpec.uniform(Math.min(maxImages, Math.floor(base * (1 - ratio))), maxImages)));
        return images.withIfGiven(
                IMAGE_SIZES,
                given.find(IMAGE_BUCKETS).map(ImageTranslation::sizes).orElse(null));
    }

    private static List<ImageSize> sizes(String typed) {
        String flag = IMAGE_BUCKETS.flag();
        Matcher bucket = BUCKET.matcher(typed.replaceAll("\\s", ""));
        if (!bucket.replaceAll("").equals("{}")) {
            throw SettingValues.bad(flag, typed, "write it like '{(256, 256, 1): 0.5, (720, 1280, 1): 0.5}'");
        }
        List<ImageSize> sizes = new ArrayList<>();
        for (MatchResult size : bucket.reset().results().toList()) {
            double weight = SettingValues.number(flag, size.group(4));
            if (weight == 0) {
                continue;
            }
            if (!size.group(3).equals("1")) {
                throw SettingValues.bad(
                        flag,
                        typed,
                        "more than 1 frame is a video, and only images are made; give that size a weight of 0");
            }
            sizes.add(SettingValues.named(
                    flag,
                    () -> new ImageSize(Integer.parseInt(size.group(2)), Integer.parseInt(size.group(1)), weight)));
        }
        if (sizes.isEmpty()) {
            throw SettingValues.bad(flag, typed, "give at least one size a weight above 0");
        }
        return sizes;
    }
}
