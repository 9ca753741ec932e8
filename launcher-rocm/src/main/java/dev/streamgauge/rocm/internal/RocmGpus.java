package dev.streamgauge.rocm.internal;

import dev.streamgauge.spi.Devices;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds and samples a server's AMD GPUs with amd-smi, or with rocm-smi if amd-smi fails. Neither tool numbers GPUs as
 * HIP does or obeys the device masks, so this class sorts and filters the GPUs itself. It also adds up their power,
 * counting each physical package once.
 */
final class RocmGpus implements GpuReader {
    static final String ROCR = "ROCR_VISIBLE_DEVICES";
    static final String HIP = "HIP_VISIBLE_DEVICES";
    static final String CUDA = "CUDA_VISIBLE_DEVICES";
    private final Map<String, String> environment;
    private final Optional<String> rocrMask;
    private final Optional<String> hipMask;
    private final Path kfdNodes;
    private @Nullable AmdSmi amdSmi;
    private List<Gpu> installed = List.of();

    RocmGpus(Map<String, String> serverEnvironment, Path kfdNodes) {
        this.environment = new HashMap<>(serverEnvironment);
        this.rocrMask = Optional.ofNullable(environment.remove(ROCR));
        this.hipMask = Optional.ofNullable(environment.remove(HIP));
        this.kfdNodes = kfdNodes;
        environment.merge("PATH", "/opt/rocm/bin", (path, rocm) -> path + File.pathSeparator + rocm);
    }

    @Override
    public List<Gpu> visible() throws IOException {
        List<RankedGpu> cards;
        try {
            amdSmi = new AmdSmi().add(listing()).add(runTool("amd-smi static --asic --vram"));
            cards = read();
        } catch (IOException first) {
            amdSmi = null;
            try {
                cards = read();
            } catch (IOException second) {
                throw new IOException(first.getMessage() + ", and " + second.getMessage(), second);
            }
        }
        installed = inHipOrder(cards);
        return Devices.masked(Devices.masked(installed, rocrMask), hipMask);
    }

    /**
     * Counts each physical package once. Its first GPU reports the whole package's power, and the other GPUs report
     * nothing or repeat that value.
     */
    @Override
    public double watts(List<Gpu> cards) {
        return cards.stream().collect(Collectors.groupingBy(this::packageOf)).values().stream()
                .mapToDouble(parts -> parts.stream()
                        .mapToDouble(Gpu::watts)
                        .filter(Double::isFinite)
                        .max()
                        .orElse(Double.NaN))
                .sum();
    }

    @Override
    public boolean sharesAMeter(List<Gpu> cards) {
        Set<String> packages = cards.stream().map(this::packageOf).collect(Collectors.toSet());
        return installed.stream()
                        .map(this::packageOf)
                        .filter(packages::contains)
                        .count()
                > cards.size();
    }

    /** An MI250 is two cards that the tools list together, and the partitions of an MI300 are one PCI device. */
    private String packageOf(Gpu card) {
        if (card.name().contains("MI250")) {
            return "MI250 " + card.index() / 2;
        }
        return card.pciAddress().isEmpty() ? card.identity() : card.pciAddress().replaceFirst("\\.\\w+$", "");
    }

    @Override
    public String driver() {
        try {
            return Files.readString(Path.of("/sys/module/amdgpu/version")).strip();
        } catch (IOException builtIntoTheKernel) {
            return "";
        }
    }

    private String listing() throws IOException {
        try {
            return runTool("amd-smi list -e");
        } catch (IOException olderVersion) {
            return runTool("amd-smi list");
        }
    }

    @Override
    public List<Gpu> sample() throws IOException {
        return read().stream().map(RankedGpu::gpu).toList();
    }

    private synchronized List<RankedGpu> read() throws IOException {
        return amdSmi != null
                ? amdSmi.add(runTool("amd-smi metric --mem-usage --power --usage"))
                        .gpus()
                : RocmSmi.gpus(
                        runTool(
                                "rocm-smi --showproductname --showbus --showuniqueid --showmeminfo vram --showuse --showpower"));
    }

    private String runTool(String command) throws IOException {
        return GpuReader.run(environment, (command + " --json").split(" ", -1));
    }

    /**
     * Sorts the GPUs as HIP numbers them. An unknown order is an error, because a guess could check and sample another
     * job's GPU.
     */
    private List<Gpu> inHipOrder(List<RankedGpu> cards) throws IOException {
        List<RankedGpu> ranked = cards;
        if (cards.size() > 1 && cards.stream().anyMatch(card -> Double.isNaN(card.rank()))) {
            Map<String, Double> nodes = nodesByPciAddress();
            ranked = cards.stream()
                    .map(card -> new RankedGpu(
                            card.gpu(), nodes.getOrDefault(card.gpu().pciAddress(), Double.NaN)))
                    .toList();
            if (ranked.stream().anyMatch(card -> Double.isNaN(card.rank()))) {
                throw new IOException("neither the tool nor the kernel driver says in which order HIP numbers the "
                        + cards.size() + " cards");
            }
        }
        return ranked.stream()
                .sorted(Comparator.comparingDouble(RankedGpu::rank))
                .map(RankedGpu::gpu)
                .toList();
    }

    /** Reads the kernel driver's node numbers, in whose order HIP numbers GPUs. CPU nodes have no PCI location. */
    private Map<String, Double> nodesByPciAddress() {
        Map<String, Double> nodes = new HashMap<>();
        for (File node : Objects.requireNonNullElse(kfdNodes.toFile().listFiles(), new File[0])) {
            Properties properties = new Properties();
            try (InputStream in = new FileInputStream(new File(node, "properties"))) {
                properties.load(in);
                int location = Integer.parseInt(properties.getProperty("location_id", "0"));
                int domain = Integer.parseInt(properties.getProperty("domain", "0"));
                String slot = String.format(Locale.ROOT, "%02x.%x", (location >> 3) & 31, location & 7);
                String address = String.format(Locale.ROOT, "%04x:%02x:%s", domain, location >> 8, slot);
                nodes.put(address, Gpu.figure(node.getName()));
            } catch (IOException | NumberFormatException e) {
                System.getLogger(RocmGpus.class.getName()).log(System.Logger.Level.DEBUG, "Cannot read " + node, e);
            }
        }
        return nodes;
    }
}
