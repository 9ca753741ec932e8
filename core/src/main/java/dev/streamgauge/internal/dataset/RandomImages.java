package dev.streamgauge.internal.dataset;

import static dev.streamgauge.internal.plan.DatasetSettings.IMAGES;
import static dev.streamgauge.internal.plan.DatasetSettings.IMAGE_SIZES;

import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.ImageSize;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.workload.Request;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.DiscreteProbabilityCollectionSampler;

/**
 * Adds images of noise to random prompts. No two images are alike, so a server's cache of encoded images gets no hits.
 */
final class RandomImages {
    private RandomImages() {}

    /** The count and the sizes are drawn from {@code random}, and the noise from {@code pixels}. */
    static Request addTo(
            Request request, Settings settings, UniformRandomProvider random, UniformRandomProvider pixels) {
        List<ImageSize> sizes = settings.get(IMAGE_SIZES);
        DiscreteProbabilityCollectionSampler<ImageSize> size = new DiscreteProbabilityCollectionSampler<>(
                random, sizes, sizes.stream().mapToDouble(ImageSize::weight).toArray());
        return Images.attach(
                request,
                Stream.generate(() -> Uncheck.get(() -> Images.dataUrlOf(noise(size.sample(), pixels))))
                        .limit(settings.get(IMAGES).drawWhole(random, DatasetSettings.MAX_IMAGES))
                        .toList());
    }

    private static byte[] noise(ImageSize size, UniformRandomProvider random) throws IOException {
        BufferedImage image = new BufferedImage(size.width(), size.height(), BufferedImage.TYPE_3BYTE_BGR);
        random.nextBytes(((DataBufferByte) image.getRaster().getDataBuffer()).getData());
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        // Left to itself, ImageIO would write each image through a temporary file.
        try (MemoryCacheImageOutputStream out = new MemoryCacheImageOutputStream(jpeg)) {
            ImageIO.write(image, "jpeg", out);
        }
        return jpeg.toByteArray();
    }
}
