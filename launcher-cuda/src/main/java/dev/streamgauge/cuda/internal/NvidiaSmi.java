package dev.streamgauge.cuda.internal;

import dev.streamgauge.spi.Devices;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Samples NVIDIA GPUs by running nvidia-smi and reading its CSV by column name. The tool lists every GPU whatever the
 * device mask, so this class applies the mask itself. It also reads the driver's version, names the processes that hold
 * a GPU, and refuses to report on a card that is split into MIG slices.
 */
final class NvidiaSmi implements GpuReader {
    static final String MASK = "CUDA_VISIBLE_DEVICES";
    private static final String FIELDS =
            "index,uuid,pci.bus_id,name,memory.total,memory.used,utilization.gpu,power.draw";

    private final Map<String, String> environment;

    NvidiaSmi(Map<String, String> serverEnvironment) {
        this.environment = serverEnvironment;
    }

    @Override
    public List<Gpu> visible() throws IOException {
        List<Gpu> cards = Devices.masked(sample(), Optional.ofNullable(environment.get(MASK)));
        Map<String, String> migModes = fieldByUuid("mig.mode.current");
        if (cards.stream().anyMatch(card -> "Enabled".equals(migModes.get(card.uuid())))) {
            throw new IOException("a card is split into MIG slices, and nvidia-smi reports only the whole");
        }
        return cards;
    }

    @Override
    public String driver() {
        return fieldByUuid("driver_version").values().stream().findFirst().orElse("");
    }

    /** Queries one field by itself, because a driver that does not know one field rejects the whole query. */
    private Map<String, String> fieldByUuid(String field) {
        Map<String, String> values = new LinkedHashMap<>();
        try {
            rows(runTool("--query-gpu=uuid," + field), field)
                    .forEach(row -> values.put(text(row, "uuid"), text(row, field)));
            return values;
        } catch (IOException unknownField) {
            return Map.of();
        }
    }

    @Override
    public List<Gpu> sample() throws IOException {
        return gpus(runTool("--query-gpu=" + FIELDS));
    }

    @Override
    public String users(Gpu gpu) {
        try {
            List<String> users =
                    users(runTool("--query-compute-apps=gpu_uuid,pid,used_gpu_memory,process_name"), gpu.uuid());
            return users.isEmpty() ? "" : ", held by " + String.join(", ", users);
        } catch (IOException e) {
            return "";
        }
    }

    private String runTool(String query) throws IOException {
        return GpuReader.run(environment, "nvidia-smi", query, "--format=csv");
    }

    /** Parses the GPUs and sorts them by PCI address, which is the order in which CUDA is told to number them. */
    static List<Gpu> gpus(String csv) throws IOException {
        List<Gpu> gpus = new ArrayList<>();
        for (Map<String, String> row : rows(csv, "pci.bus_id")) {
            if (Double.isNaN(Gpu.figure(row.get("index")))) {
                throw new IOException("nvidia-smi printed a row with no index: " + row);
            }
            gpus.add(new Gpu(
                    (int) Gpu.figure(row.get("index")),
                    text(row, "uuid"),
                    text(row, "pci.bus_id"),
                    text(row, "name"),
                    Gpu.figure(row.get("memory.total")),
                    Gpu.figure(row.get("memory.used")),
                    Gpu.figure(row.get("utilization.gpu")),
                    Gpu.figure(row.get("power.draw"))));
        }
        gpus.sort(Comparator.comparing(Gpu::pciAddress));
        return gpus;
    }

    static List<String> users(String csv, String uuid) throws IOException {
        return rows(csv, "gpu_uuid").stream()
                .filter(row -> text(row, "gpu_uuid").equals(uuid))
                .map(row -> text(row, "process_name") + " (pid " + text(row, "pid") + ", " + row.get("used_gpu_memory")
                        + ")")
                .toList();
    }

    /** Nothing is quoted, so only the last column may hold a comma. Lines before the header are notices. */
    private static List<Map<String, String>> rows(String csv, String requiredColumn) throws IOException {
        List<String> lines = csv.replace("\ufeff", "")
                .lines()
                .filter(line -> !line.isBlank())
                .dropWhile(line -> !columns(line).contains(requiredColumn))
                .toList();
        if (lines.isEmpty()) {
            throw new IOException("nvidia-smi printed no column " + requiredColumn + ": " + csv);
        }
        List<String> columns = columns(lines.get(0));
        List<Map<String, String>> rows = new ArrayList<>();
        for (String line : lines.subList(1, lines.size())) {
            String[] cells = line.split(",", columns.size());
            if (cells.length < columns.size()) {
                throw new IOException(
                        "nvidia-smi printed a row that lacks some of its " + columns.size() + " columns: " + line);
            }
            Map<String, String> row = new HashMap<>();
            IntStream.range(0, cells.length).forEach(i -> row.put(columns.get(i), cells[i].strip()));
            rows.add(row);
        }
        return rows;
    }

    private static List<String> columns(String header) {
        return Arrays.stream(header.split(",", -1))
                .map(name -> name.replaceFirst("\\[.*", "").strip())
                .toList();
    }

    /** Returns a cell's text, or an empty string for a missing value, which nvidia-smi prints in brackets. */
    private static String text(Map<String, String> row, String column) {
        return row.getOrDefault(column, "").replaceFirst("^\\[.*]$", "");
    }
}
