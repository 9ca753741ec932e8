package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.ALLOW_BUSY_GPUS;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuPlatform;
import dev.streamgauge.spi.GpuReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the GPUs that one server uses, and ignores the machine's other GPUs. It checks that they are free before the
 * start, samples them during a run, and waits for their memory to be released after the stop. It also pins a Docker
 * container to the GPUs of a Slurm job, and describes the GPUs for a result's metadata.
 */
public final class ServerGpus {
    /** The variables that limit which GPUs a process sees. */
    public static final List<String> MASKS =
            List.of("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES");

    private static final double BUSY_MEMORY_SHARE = 0.10;
    private static final double BUSY_PERCENT = 50;
    private static final double FREED_MEMORY_SLACK = 0.02;
    private static final int MAX_FAILED_SAMPLES = 5;
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

    private final @Nullable GpuReader reader;
    private final List<Gpu> cards;
    private final List<Finding> findings;

    private ServerGpus(@Nullable GpuReader reader, List<Gpu> cards, List<Finding> findings) {
        this.reader = reader;
        this.cards = cards;
        this.findings = findings;
    }

    /** Returns the GPUs of several workers as one set. It cannot be sampled if the GPUs of any one of them cannot. */
    public static ServerGpus joined(List<ServerGpus> all) {
        boolean areAllKnown = !all.isEmpty() && all.stream().allMatch(ServerGpus::canBeSampled);
        return areAllKnown
                ? new ServerGpus(
                        all.get(0).reader,
                        all.stream().flatMap(gpus -> gpus.cards.stream()).toList(),
                        List.of())
                : new ServerGpus(null, List.of(), List.of());
    }

    /** Finds and checks the server's GPUs. Throws {@link LaunchException} if there are too few, or they are in use. */
    static ServerGpus claim(LaunchSpec spec, LaunchBuilder launch) {
        GpuPlatform platform = spec.platform();
        if (platform == null || !spec.location().isOnThisMachine()) {
            return new ServerGpus(null, List.of(), List.of());
        }
        GpuReader reader = platform.gpuReader(launch.processEnvironment());
        List<Gpu> visible;
        try {
            visible = reader.visible();
        } catch (IOException e) {
            String why = "The GPUs are unknown, so they were not checked or sampled: "
                    + Text.oneLine(Text.reason(e), 600) + ".";
            pinToSlurmJob(spec, launch, List.of());
            return new ServerGpus(null, List.of(), List.of(Finding.note(Finding.Kind.GPU, why)));
        }
        String engine = spec.engineName();
        if (visible.size() < Math.max(1, launch.gpus)) {
            throw LaunchException.missing(engine + " needs " + Text.count(Math.max(1, launch.gpus), "GPU") + ", and "
                    + visible.size() + " of those chosen exist (" + platform
                    + "). Choose other devices, or lower its parallel sizes");
        }
        // An engine that needs N GPUs takes the first N that are visible.
        if (launch.gpus == 0) {
            launch.gpus = visible.size();
        }
        ServerGpus gpus = new ServerGpus(reader, visible.subList(0, launch.gpus), new ArrayList<>());
        launch.gpuModel = modelsOf(gpus.cards);
        pinToSlurmJob(spec, launch, visible);
        if (reader.sharesAMeter(gpus.cards)) {
            gpus.findings.add(Finding.note(
                    Finding.Kind.GPU,
                    "Power is not reported, since it is measured for a whole package and the server has part of one."));
        }
        if (gpus.cards.stream().anyMatch(ServerGpus::isBusy)) {
            // Reported utilization lags behind work that has just ended, so sample again and use that as the baseline.
            Waits.sleep(POLL_INTERVAL);
            gpus = new ServerGpus(reader, gpus.read().orElse(gpus.cards), gpus.findings);
        }
        String busy = describeBusy(gpus.cards, reader);
        if (!busy.isEmpty() && !spec.get(ALLOW_BUSY_GPUS)) {
            throw new LaunchException("Cannot start " + engine + " on a busy GPU: " + busy
                    + ". Stop that work, choose other devices, or use allowBusyGpus()");
        }
        if (!busy.isEmpty()) {
            gpus.findings.add(Finding.warning(
                    Finding.Kind.GPU,
                    "A GPU was already in use, which can slow the server and adds to its power: " + busy + "."));
        }
        return gpus;
    }

    /**
     * Pins a Docker container to the GPUs of the Slurm job. Docker's daemon starts the container outside the job's
     * cgroup, where the job's GPU 0 is a different card.
     */
    private static void pinToSlurmJob(LaunchSpec spec, LaunchBuilder launch, List<Gpu> cards) {
        boolean leavesJobCgroup = spec.location() instanceof ContainerLocation container
                && !container.isPodman()
                && launch.variable("SLURM_JOB_ID").isPresent();
        if (!leavesJobCgroup) {
            return;
        }
        if (!cards.isEmpty() && requireNonNull(spec.platform()).pin(launch, cards)) {
            launch.pinnedCards = cards;
        } else {
            launch.warn(
                    Finding.Kind.GPU,
                    "The job's GPUs could not be named to Docker by UUID, so on a shared node the server may take another"
                            + " job's. Take the whole node, or use Podman.");
        }
    }

    public static String modelsOf(List<Gpu> cards) {
        return cards.stream().map(Gpu::name).distinct().collect(Collectors.joining(", "));
    }

    /** Describes the GPUs that are in use and the processes that use them. The text is empty if all are idle. */
    public static String describeBusy(List<Gpu> cards, GpuReader tool) {
        return cards.stream()
                .filter(ServerGpus::isBusy)
                .map(card -> card
                        + (Double.isNaN(card.usedMib())
                                ? ""
                                : ", has " + Text.count(Math.round(card.usedMib())) + " MiB in use")
                        + (card.busyPercent() > BUSY_PERCENT ? ", is " + Math.round(card.busyPercent()) + "% busy" : "")
                        + Text.oneLine(tool.users(card), 600))
                .collect(Collectors.joining("; "));
    }

    private static boolean isBusy(Gpu card) {
        return card.usedMib() > BUSY_MEMORY_SHARE * card.totalMib() || card.busyPercent() > BUSY_PERCENT;
    }

    /** Samples the server's GPUs, always in the same order. The result is empty if the tool fails or omits a GPU. */
    public Optional<List<Gpu>> read() {
        try {
            List<Gpu> all = reader == null ? List.of() : reader.sample();
            List<Gpu> ours = cards.stream()
                    .flatMap(card -> all.stream()
                            .filter(now -> now.identity().equals(card.identity()))
                            .limit(1))
                    .toList();
            return ours.isEmpty() || ours.size() < cards.size() ? Optional.empty() : Optional.of(ours);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Returns the total power draw of the sampled GPUs, or NaN if it is not known. */
    public double watts(List<Gpu> sample) {
        return reader == null || reader.sharesAMeter(sample) ? Double.NaN : reader.watts(sample);
    }

    /** Returns whether a management tool is available to sample the GPUs. */
    public boolean canBeSampled() {
        return reader != null;
    }

    public Map<String, String> metadata() {
        Map<String, String> metadata = new LinkedHashMap<>();
        for (Gpu card : cards) {
            metadata.put("gpu." + metadata.size(), card + (card.uuid().isEmpty() ? "" : ", " + card.uuid()));
        }
        if (!cards.isEmpty()) {
            metadata.put("gpu.model", modelsOf(cards));
        }
        return metadata;
    }

    List<Finding> findings() {
        return findings;
    }

    /**
     * Waits for the GPUs' memory, which drivers free some time after the process has exited. Returns a warning if the
     * memory was not seen to be free within the limit.
     */
    Optional<String> awaitFreeMemory(Duration limit) {
        if (reader == null) {
            return Optional.empty();
        }
        int failedSamples = 0;
        for (long start = System.nanoTime(); ; Waits.sleep(POLL_INTERVAL)) {
            List<Gpu> now = read().orElse(null);
            if (now == null) {
                if (++failedSamples == MAX_FAILED_SAMPLES) {
                    return Optional.of(
                            "The server has stopped, but the GPU tool keeps failing, so its memory may not be free yet");
                }
                continue;
            }
            List<Gpu> held = IntStream.range(0, cards.size())
                    .filter(i -> now.get(i).usedMib()
                            > cards.get(i).usedMib()
                                    + FREED_MEMORY_SLACK * cards.get(i).totalMib())
                    .mapToObj(now::get)
                    .toList();
            if (held.isEmpty()) {
                return Optional.empty();
            }
            if (System.nanoTime() - start >= limit.toNanos()
                    || Thread.currentThread().isInterrupted()) {
                return Optional.of("The server has stopped, but the memory of " + held + " was not free again within "
                        + Text.time(limit.toNanos()));
            }
        }
    }
}
