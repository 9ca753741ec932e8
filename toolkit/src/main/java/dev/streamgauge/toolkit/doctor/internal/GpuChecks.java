package dev.streamgauge.toolkit.doctor.internal;

import static dev.streamgauge.internal.plan.ServerSettings.ALLOW_BUSY_GPUS;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.spi.Gpu;
import dev.streamgauge.spi.GpuReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Checks the GPUs for {@link Doctor}, as one server would see them: that the driver answers and may be used, that no
 * device mask hides every GPU, and that enough GPUs are visible and idle. It also finds their model names.
 */
final class GpuChecks {

    private static final List<Path> DEVICE_FILES = List.of(Path.of("/dev/kfd"), Path.of("/dev/nvidiactl"));

    final List<Check> checks = new ArrayList<>();

    /** The GPUs' model names, or an empty string if they are not known. */
    String model = "";

    /** Runs the checks. {@code needed} is the server's GPU count, or 0 if it takes all visible GPUs. */
    GpuChecks(LaunchSpec launch, int needed) {
        Optional<GpuReader> reader = new CommandPlanner(launch).gpuReader();
        if (reader.isPresent()) {
            read(launch, reader.get(), needed);
        } else if (launch.engine().traits().needsGpu()) {
            checks.add(Check.warning(
                    "driver",
                    "no platform is set, and neither nvidia-smi nor amd-smi is on the PATH",
                    "install the GPU's driver and its tool; without a GPU only a CPU build of an engine starts"));
        }
    }

    private void read(LaunchSpec launch, GpuReader reader, int needed) {
        List<Gpu> visible;
        try {
            visible = reader.visible();
        } catch (IOException e) {
            boolean hasDriver = DEVICE_FILES.stream().anyMatch(Files::exists);
            String fix = hasDriver
                    ? "put a working nvidia-smi or amd-smi on the PATH; until then the GPUs are not checked or sampled"
                    : "install or load the GPU's driver, with its nvidia-smi or amd-smi";
            checks.add(Check.error("driver", Text.reason(e), fix).asWarningIf(hasDriver));
            return;
        }
        String driver = reader.driver();
        checks.add(DEVICE_FILES.stream()
                .filter(device -> Files.exists(device) && !Files.isWritable(device))
                .findFirst()
                .map(device -> Check.error(
                                "driver",
                                "this user may not open " + device,
                                "join the groups render and video, and log in again")
                        .asWarningIf(launch.location() instanceof ContainerLocation))
                .orElseGet(() -> Check.ok("driver", driver.isEmpty() ? "it answers" : "version " + driver)));
        List<Gpu> cards = visible.subList(0, needed == 0 ? visible.size() : Math.min(needed, visible.size()));
        model = ServerGpus.modelsOf(cards);
        String busy = ServerGpus.describeBusy(cards, reader);
        if (visible.size() < Math.max(1, needed)) {
            checks.add(Check.error(
                    "gpus",
                    launch + " needs " + Text.count(Math.max(1, needed), "GPU") + ", and sees " + visible.size() + " ("
                            + launch.platform() + ")",
                    "choose other devices, unset a mask, or lower its parallel sizes; a run skips its points"));
        } else if (!busy.isEmpty()) {
            // If the check is not for a particular model, one idle GPU is enough.
            boolean mayRun = launch.get(ALLOW_BUSY_GPUS)
                    || (launch.model().isEmpty()
                            && cards.stream()
                                    .anyMatch(card -> ServerGpus.describeBusy(List.of(card), reader)
                                            .isEmpty()));
            checks.add(Check.error("gpus", busy, "stop that work, or choose other devices")
                    .asWarningIf(mayRun));
        } else {
            checks.add(Check.ok("gpus", cards.size() + " x " + model + ", idle"));
        }
    }

    static Check masks(Map<String, String> environment) {
        List<String> set =
                ServerGpus.MASKS.stream().filter(environment::containsKey).toList();
        String found = Text.join(" ", set, name -> name + "=" + environment.get(name));
        if (set.stream().map(environment::get).anyMatch(mask -> mask.matches("\\s*|-1|NoDevFiles"))) {
            return Check.warning("masks", found + ", which hides every GPU", "unset it, or ask the scheduler for GPUs");
        }
        return Check.ok("masks", set.isEmpty() ? "none is set" : found + "; devices count from 0 within that");
    }
}
