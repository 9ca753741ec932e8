package dev.streamgauge.toolkit.report.internal;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.toolkit.document.internal.Document;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Adds to a report the commands that would measure each point again. It uses the command that a run recorded, or else
 * the command that runs its stored plan.
 */
final class Reproduction {
    private Reproduction() {}

    static void addTo(Document document, ReportLayout layout) {
        for (ReportPoint point : layout.points) {
            of(point).ifPresent(command -> document.commands.put(point.description(), command));
        }
    }

    private static Optional<String> of(ReportPoint point) {
        Map<String, String> metadata = point.metadata;
        List<String> lines = new ArrayList<>();
        if (metadata.containsKey("server.command")) {
            lines.add(metadata.containsKey("command") ? "# What was started:" : "# Start:");
            metadata.forEach((key, value) -> {
                if (key.startsWith("server.file.")) {
                    lines.add("# with " + Text.oneLine(key.substring("server.file.".length()), 100) + " holding:");
                    value.lines().forEach(line -> lines.add("#   " + line));
                }
            });
            metadata.forEach((key, value) -> {
                if (key.matches("server\\.env\\.\\w+") && !value.equals(Secrets.REDACTED)) {
                    lines.add(key.substring("server.env.".length()) + "=" + ShellWords.quote(value) + " \\");
                }
            });
            lines.add(metadata.get("server.command"));
        }
        if (metadata.containsKey("command")) {
            lines.replaceAll(line -> line.startsWith("#") ? line : "# " + line.replace("\n", "\n# "));
            lines.add(0, metadata.get("command"));
        } else if (point.runs().findFirst().orElse(null) instanceof RunResult
                && point.plan.withServer(Settings.NONE).ownCode().isEmpty()) {
            boolean isOneFile = point.found.sweep() == null && Files.isRegularFile(point.found.file());
            lines.add(
                    isOneFile
                            ? "# This runs its plan again:"
                            : "# This runs the plan in any of its result files again:");
            lines.add("streamgauge run "
                    + (isOneFile ? ShellWords.quote(point.found.file().toString()) : "RESULT.json"));
        }
        return lines.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", lines));
    }
}
