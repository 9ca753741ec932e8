package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import dev.streamgauge.internal.setting.ValueTypes;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A size of random images, in pixels, which is drawn in proportion to its weight. */
public record ImageSize(int width, int height, double weight) {
    /** The default sizes are the same as vLLM's. */
    static final List<ImageSize> DEFAULTS = List.of(new ImageSize(256, 256, 0.5), new ImageSize(1280, 720, 0.5));

    static final ValueType<ImageSize> TYPE = ValueTypes.single("WxH:WEIGHT", ImageSize::parse, ImageSize::toString);

    private static final int MAX_SIDE_PIXELS = 8192;

    public ImageSize {
        Checks.between("an image's width", width, 1, MAX_SIDE_PIXELS);
        Checks.between("an image's height", height, 1, MAX_SIDE_PIXELS);
        Checks.positive("the weight of an image size", weight);
    }

    private static ImageSize parse(String name, String text) {
        Matcher parts = Pattern.compile("(?i)(\\d{1,9})x(\\d{1,9})(?::(.+))?").matcher(text.strip());
        if (!parts.matches()) {
            throw SettingValues.bad(name, text, "use a width, a height and any weight, such as 1280x720:0.5");
        }
        double weight = parts.group(3) == null ? 1 : SettingValues.number(name, parts.group(3));
        return SettingValues.named(
                name, () -> new ImageSize(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), weight));
    }

    @Override
    public String toString() {
        return width + "x" + height + ":" + Text.plain(weight);
    }
}
