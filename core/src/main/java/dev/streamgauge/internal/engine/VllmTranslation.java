package dev.streamgauge.internal.engine;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.dataset.HubCache;
import dev.streamgauge.result.Finding;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one launch's settings for the vLLM release that will run, whether that release is older or newer than the
 * settings. It follows {@link VllmChanges}, mends or warns of compilation and attention settings that vLLM would
 * ignore, and reports each change as a finding.
 */
final class VllmTranslation {
    private static final String BACKEND_FLAG = "--attention-backend";
    private static final String PROFILER_FLAG = "--profiler-config";

    private final LaunchBuilder launch;
    private final Release version;

    VllmTranslation(LaunchBuilder launch, Release version) {
        this.launch = launch;
        this.version = version;
    }

    void apply() {
        if (new CompilationConfig(launch.arguments).mergeMixedForms()) {
            launch.note(
                    "Merged the dotted compilation options into --compilation-config, which vLLM would otherwise discard.");
        }
        if ("0".equals(launch.environment.get(VllmChanges.UNIFIED)) && launch.isOn(VllmChanges.OLD_UNIFIED)) {
            launch.unset(VllmChanges.OLD_UNIFIED);
            launch.note("Removed " + VllmChanges.OLD_UNIFIED
                    + ", because unified attention is turned off under its newer name.");
        }
        if (version.isAtLeast("0.19")
                && new HubCache(launch.processEnvironment()).hasLatentAttention(launch.givenModel)) {
            Stream.of(VllmChanges.OLD_UNIFIED, VllmChanges.UNIFIED)
                    .filter(launch::isOn)
                    .forEach(name -> launch.ignore(name, false, "this model has latent attention"));
        }
        for (VllmChanges.Change change : VllmChanges.ALL) {
            String wanted = change.spellingFor(version);
            change.spellings().stream()
                    .distinct()
                    .filter(typed -> !typed.isEmpty() && !typed.equals(wanted))
                    .forEach(typed -> translate(typed, wanted));
        }
        boolean unified =
                Stream.of(VllmChanges.OLD_UNIFIED, VllmChanges.UNIFIED).anyMatch(launch::isOn);
        if (unified
                && !version.isAtLeast("0.12")
                && launch.engineVariable(VllmChanges.AITER + "_MHA").isEmpty()) {
            launch.environment.put(VllmChanges.AITER + "_MHA", "0");
            launch.note("Added " + VllmChanges.AITER + "_MHA=0, because vLLM " + version
                    + " would choose that kernel ahead of unified attention.");
        }
        // Forcing the backend would break models with latent attention, so the choice stays the user's.
        if (version.isAtLeast("0.19")
                && launch.isOn(VllmChanges.AITER)
                && "1".equals(launch.environment.get(VllmChanges.AITER + "_MHA"))
                && !launch.arguments.has(BACKEND_FLAG)) {
            launch.warn(
                    Finding.Kind.TRANSLATED,
                    VllmChanges.AITER + "_MHA=1 only allows that kernel, and vLLM " + version
                            + " prefers ROCM_ATTN. To select it, add attentionBackend(\"ROCM_AITER_FA\").");
        }
    }

    private void translate(String typed, String wanted) {
        if (typed.equals("-O") || typed.equals("-cc")) {
            new CompilationConfig(launch.arguments)
                    .translateShortFlag(wanted)
                    .ifPresent(replacement -> noteReplacement(typed, replacement));
        } else if (typed.startsWith(VllmChanges.PASS)) {
            for (String key : typed.split(",", -1)) {
                if (new CompilationConfig(launch.arguments)
                        .renameKey(key, wanted.isEmpty() ? List.of() : List.of(wanted.split(",", -1)))) {
                    report(key, wanted.replace(",", " and "));
                }
            }
        } else {
            translateFlagOrVariable(typed, wanted);
        }
    }

    private void translateFlagOrVariable(String typed, String wanted) {
        String name = nameOf(typed);
        boolean isFlag = name.startsWith("-");
        String value = currentValue(name);
        boolean isSwitch = typed.contains("=");
        // From 0.11.1 a named backend is kept. The switch is not equivalent, because it also sets the block size.
        boolean staysNamed = isSwitch && isFlag && (!typed.equals(name + "=" + value) || version.isAtLeast("0.11.1"));
        if (value == null || staysNamed || launch.ignores(name)) {
            return;
        }
        if (isSwitch && isFlag && !wanted.isEmpty() && !launch.isOn(VllmChanges.AITER)) {
            throw new IllegalArgumentException("vLLM " + version + " has " + value + " only with " + VllmChanges.AITER
                    + "=1, which turns on other kernels too; set that, or use vLLM 0.11.1 or later");
        }
        String separator = isFlag ? " " : "=";
        String shown = value.isEmpty() ? name : name + separator + value;
        // Without the master switch the variable has no effect, but the flag that replaces it would have one.
        boolean hasNoEffect = isSwitch && !isFlag && (!launch.isOn(name) || !launch.isOn(VllmChanges.AITER));
        if (isFlag) {
            launch.arguments.remove(name);
        } else {
            launch.unset(name);
        }
        if (name.equals(PROFILER_FLAG)
                && CompilationConfig.parse(value).get("torch_profiler_with_stack") instanceof Boolean stacks) {
            launch.environment.put("VLLM_TORCH_PROFILER_WITH_STACK", stacks ? "1" : "0");
        }
        if (hasNoEffect) {
            String condition = value.equals("0") ? "" : " without " + VllmChanges.AITER + "=1";
            launch.drop(shown, false, "which selects nothing" + condition);
        } else if (wanted.isEmpty()) {
            report(shown, "");
        } else {
            String replacement = isSwitch ? wanted.substring(wanted.indexOf('=') + 1) : converted(name, value, wanted);
            write(shown, nameOf(wanted), replacement);
        }
    }

    /** Returns the value of a flag or variable. It is empty for a flag with no value, and null if the setting is absent. */
    private @Nullable String currentValue(String name) {
        if (!name.startsWith("-")) {
            return launch.engineVariable(name).orElse(null);
        }
        return launch.arguments.has(name) ? launch.arguments.value(name).orElse("") : null;
    }

    private static String converted(String name, String value, String wanted) {
        // The older variable is a switch for FP8 activations, and in the newer one 1 means FP4.
        if (wanted.equals(VllmChanges.SITU)) {
            return value.matches("(?i)1|true") ? "a8w4" : "a16w4";
        }
        if (name.equals(VllmChanges.SITU)) {
            if (value.matches("(?i)a8w4")) {
                return "1";
            }
            return value.matches("(?i)0|a16w4") ? "0" : "";
        }
        if (wanted.equals(PROFILER_FLAG)) {
            return Json.toText(new TreeMap<>(Map.of("profiler", "torch", "torch_profiler_dir", value)));
        }
        return name.equals(PROFILER_FLAG)
                ? Objects.toString(CompilationConfig.parse(value).get("torch_profiler_dir"), "")
                : value;
    }

    private void write(String shown, String name, String value) {
        boolean isFlag = name.startsWith("-");
        Optional<String> existing =
                isFlag ? launch.arguments.value(name) : Optional.ofNullable(launch.environment.get(name));
        if (value.isEmpty()) {
            report(shown, "");
        } else if (existing.isPresent() && !existing.get().equals(value)) {
            String why = "because it would be " + name + " on vLLM " + version + " and that is already set to ";
            launch.drop(shown, true, why + existing.get());
        } else if (isFlag) {
            launch.arguments.set(name, value);
            noteReplacement(shown, name + " " + value);
        } else {
            launch.environment.put(name, value);
            noteReplacement(shown, name + "=" + value);
        }
    }

    private void report(String typed, String wanted) {
        if (wanted.isEmpty()) {
            // The two flags that were removed had stopped doing anything; a lost kernel or pass may change the result.
            boolean matters = !typed.matches("--(swap-space|disable-log-requests).*");
            launch.drop(typed, matters, "which vLLM " + version + " does not use");
        } else {
            noteReplacement(typed, wanted);
        }
    }

    private void noteReplacement(String typed, String replacement) {
        launch.note("Respelled " + typed + " as " + replacement + " for vLLM " + version + ".");
    }

    private static String nameOf(String spelling) {
        return spelling.split("=", 2)[0];
    }
}
