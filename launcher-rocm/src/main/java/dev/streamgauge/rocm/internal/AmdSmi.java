package dev.streamgauge.rocm.internal;

import dev.streamgauge.spi.Gpu;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Parses amd-smi's JSON for {@link RocmGpus}, in the layouts of ROCm 6 and 7. It merges the output of several
 * subcommands into one record for each GPU.
 */
final class AmdSmi {
    /**
     * The fields that the subcommands list, static and metric gave for each GPU number. Their fields do not overlap.
     */
    private final Map<Integer, Map<Object, @Nullable Object>> cards = new TreeMap<>();

    AmdSmi add(String output) throws IOException {
        Object json = ToolJson.parse("amd-smi", output);
        if (!((json instanceof Map ? ToolJson.at(json, "gpu_data") : json) instanceof List<?> entries)) {
            throw new IOException("amd-smi printed no list of GPUs: " + json);
        }
        for (Object entry : entries) {
            if (!(entry instanceof Map<?, ?> fields && fields.get("gpu") instanceof Integer number)) {
                throw new IOException("amd-smi printed an entry with no \"gpu\" number: " + entry);
            }
            cards.computeIfAbsent(number, key -> new HashMap<>()).putAll(fields);
        }
        return this;
    }

    List<RankedGpu> gpus() {
        boolean hasHipIds = cards.values().stream().allMatch(card -> Double.isFinite(Gpu.figure(card.get("hip_id"))));
        List<RankedGpu> gpus = new ArrayList<>();
        cards.forEach((number, card) -> {
            double total = mebibytes(ToolJson.at(card, "mem_usage", "total_vram"));
            // ROCR's masks use hip_uuid, which is not the card's uuid.
            String uuid = ToolJson.text(card.get("hip_uuid"));
            Gpu gpu = new Gpu(
                    number,
                    uuid.isEmpty() ? ToolJson.text(card.get("uuid")) : uuid,
                    ToolJson.text(card.get("bdf")).toLowerCase(Locale.ROOT),
                    ToolJson.text(ToolJson.at(card, "asic", "market_name")),
                    Double.isNaN(total) ? mebibytes(ToolJson.at(card, "vram", "size")) : total,
                    mebibytes(ToolJson.at(card, "mem_usage", "used_vram")),
                    numberOf(ToolJson.at(card, "usage", "gfx_activity")),
                    numberOf(ToolJson.at(card, "power", "socket_power")));
            gpus.add(new RankedGpu(gpu, Gpu.figure(card.get(hasHipIds ? "hip_id" : "node_id"))));
        });
        return gpus;
    }

    private static double numberOf(@Nullable Object cell) {
        return Gpu.figure(cell instanceof Map ? ToolJson.at(cell, "value") : cell);
    }

    /** Converts a memory size to MiB. The unit that amd-smi calls "MB" is MiB. */
    private static double mebibytes(@Nullable Object cell) {
        return numberOf(cell) * ("GB".equals(ToolJson.at(cell, "unit")) ? 1024 : 1);
    }
}
