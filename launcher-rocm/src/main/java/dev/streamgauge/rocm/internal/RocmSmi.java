package dev.streamgauge.rocm.internal;

import dev.streamgauge.spi.Gpu;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Parses rocm-smi's JSON for {@link RocmGpus}. The tool's keys change case and wording between versions. */
final class RocmSmi {
    private static final double BYTES_PER_MIB = 1 << 20;

    private RocmSmi() {}

    static List<RankedGpu> gpus(String output) throws IOException {
        if (!(ToolJson.parse("rocm-smi", output) instanceof Map<?, ?> all)) {
            throw new IOException("rocm-smi printed no JSON object: " + output);
        }
        List<RankedGpu> gpus = new ArrayList<>();
        for (Object key : all.keySet()) {
            if (key.toString().matches("card\\d{1,4}")) {
                if (!(all.get(key) instanceof Map<?, ?> fields)) {
                    throw new IOException("rocm-smi printed no fields for " + key + ": " + all.get(key));
                }
                Map<String, @Nullable Object> card = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
                fields.forEach((name, value) -> card.put(name.toString(), value));
                gpus.add(read(Integer.parseInt(key.toString().substring("card".length())), card));
            }
        }
        gpus.sort(Comparator.comparingInt(ranked -> ranked.gpu().index()));
        return gpus;
    }

    private static RankedGpu read(int number, Map<String, @Nullable Object> card) {
        double average = Gpu.figure(card.get("Average Graphics Package Power (W)"));
        String id = ToolJson.text(card.get("Unique ID")).replaceFirst("^0x", "");
        Gpu gpu = new Gpu(
                number,
                id.isEmpty() ? "" : "GPU-" + "0".repeat(Math.max(0, 16 - id.length())) + id,
                ToolJson.text(card.get("PCI Bus")).toLowerCase(Locale.ROOT),
                ToolJson.text(card.get("Card Series")),
                Gpu.figure(card.get("VRAM Total Memory (B)")) / BYTES_PER_MIB,
                Gpu.figure(card.get("VRAM Total Used Memory (B)")) / BYTES_PER_MIB,
                Gpu.figure(card.get("GPU use (%)")),
                Double.isNaN(average) ? Gpu.figure(card.get("Current Socket Graphics Package Power (W)")) : average);
        return new RankedGpu(gpu, Gpu.figure(card.get("Node ID")));
    }
}
